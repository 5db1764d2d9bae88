"""Saved models, and what is done with them."""
