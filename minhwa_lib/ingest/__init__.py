"""Bringing a collection in: drafting its manifest, checking it, or downloading it."""
