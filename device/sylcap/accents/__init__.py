"""Accents: the rules that expand the lexicon's cover symbols, and telling which accent is spoken."""
