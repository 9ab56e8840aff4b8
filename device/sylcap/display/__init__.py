"""Caption events out: the live terminal, and the text formats."""
