"""The generated demo corpus: seeded paintings and captions whose truths are planted and known."""
