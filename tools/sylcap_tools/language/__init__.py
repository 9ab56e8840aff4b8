"""From text and dictionaries to a language pack."""
