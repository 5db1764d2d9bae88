"""Running the chapters, rendering the book and releasing it."""
