"""Builds a pack's accents, and studies dialects."""
