"""Drafting a manifest from what a folder holds."""
