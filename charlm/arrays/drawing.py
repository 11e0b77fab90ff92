"""Temperature and drawing, over rows of weights that need not sum to 1."""

import numpy as np


def reshape(weights: np.ndarray, temperature: float) -> np.ndarray:
    """Weights [n, k] raised to 1 / temperature.

    Temperature 0 keeps only the largest. Of equal weights, the lowest index is kept. The result is
    not normalised, and is `weights` itself when there is nothing to do.
    """
    if temperature == 0:
        return weights * (np.arange(weights.shape[1]) == weights.argmax(axis=1, keepdims=True))
    if temperature == 1:
        return weights
    # With each row's largest at exactly 1, no power overflows or empties the row.
    peak = weights.max(axis=1, keepdims=True)
    scaled = weights / np.where(peak > 0, peak, 1)
    return np.power(scaled, min(max(1 / temperature, 1e-30), 1e30), out=scaled)


def draw(weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One index for each row of weights [n, k], in proportion; never one whose weight is 0.

    Every row needs a positive weight.
    """
    cumulative = weights.cumsum(axis=1, dtype=np.float64)
    target = (1 - rng.random(len(weights))) * cumulative[:, -1]  # in (0, total]
    return (cumulative >= target[:, None]).argmax(axis=1)
