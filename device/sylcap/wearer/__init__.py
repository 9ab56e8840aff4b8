"""What is the wearer's own: their words and their history, on their board and readable by them alone."""
