"""Accuracy, delay, CPU and memory of captioners, side by side."""
