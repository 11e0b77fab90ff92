"""The few largest of many numbers."""

import math

import numpy as np


def largest(values: np.ndarray, count: int) -> np.ndarray:
    """Where the `count` largest values are, largest first; of equal ones, the earliest."""
    # Any subset's `count`-th largest is a safe floor, and a small one is much quicker to find.
    sample = values[:: max(1, math.isqrt(len(values) // count) // 2)]
    least = np.partition(sample, -count)[-count] if len(sample) > count else -np.inf
    close = np.flatnonzero(values >= least)
    if len(close) > 4 * count:
        close = close[values[close] >= np.partition(values[close], -count)[-count]]
    return close[np.argsort(-values[close], kind="stable")[:count]]
