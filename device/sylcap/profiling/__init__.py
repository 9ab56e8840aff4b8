"""What a set-up costs on this board."""
