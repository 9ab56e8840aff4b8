"""Caption events out: the terminal, panels, the motor, and the text formats."""
