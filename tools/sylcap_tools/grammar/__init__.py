"""Builds, tunes and measures the grammar pass."""
