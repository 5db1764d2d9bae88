"""Errors, files, shipped resources and progress: what every other package may use."""
