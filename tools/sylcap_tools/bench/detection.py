"""How well scores tell targets from the rest."""

import numpy as np
from sklearn.metrics import roc_curve


def error_curve(scores: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The shares of false alarms and of misses, from the highest threshold to the lowest."""
    false_alarms, hits, _ = roc_curve(targets, scores)
    return false_alarms, 1 - hits


def equal_error(scores: np.ndarray, targets: np.ndarray) -> float:
    false_alarms, misses = error_curve(scores, targets)
    return float(np.interp(0, false_alarms - misses, false_alarms))
