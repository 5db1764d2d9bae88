"""Downloading open-access paintings from museum APIs and IIIF manifests."""
