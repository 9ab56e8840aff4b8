"""What Sylcap knows of a language: its lexicon, n-grams and spelling."""
