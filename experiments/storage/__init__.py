"""Stored folders: their lock, manifest, shards and atomic writes, and reading a run back."""
