"""The web page, served by the board to a phone, a tablet or glasses."""
