"""The few largest of many numbers."""

import numpy as np


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """Where the `count` largest values are, largest first; of equal ones, the earliest."""
    least = np.partition(values, -count)[-count] if len(values) > count else -np.inf
    close = np.flatnonzero(values >= least)
    return close[np.argsort(-values[close], kind="stable")[:count]]
