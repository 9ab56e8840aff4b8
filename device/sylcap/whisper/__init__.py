"""Whisper's decoder as the review: downloaded once, and then held to the phone scores."""
