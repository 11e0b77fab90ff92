"""The scores, from counts alone. Every argument is an array or a number."""

import numpy as np

UNSEEN = 0.5
"""Stands for a count of 0 in a ratio."""
STRONG_EVIDENCE = 15.13
"""The G² at which p = 0.0001."""


def association(
    pair: np.ndarray, first: np.ndarray, second: np.ndarray, tokens: np.ndarray | int
) -> dict[str, np.ndarray]:
    """From the counts of a pair and of its two words, as NLTK's `BigramAssocMeasures` sets them."""
    first, second = first.astype(float), second.astype(float)
    not_first, not_second = tokens - first, tokens - second
    cells = (
        (pair, first * second),
        (first - pair, first * not_second),
        (second - pair, not_first * second),
        (not_first - second + pair, not_first * not_second),
    )
    return {
        "pmi": np.log2(pair / first * tokens / second),
        "log_likelihood": _g2(*((seen, product / tokens) for seen, product in cells)),
        "log_dice": 14 + np.log2(2 * pair / (first + second)),
    }


def contrast(
    count: np.ndarray, size: np.ndarray, reference: np.ndarray, reference_size: np.ndarray
) -> dict[str, np.ndarray]:
    """From an n-gram's count in two texts, and the number of n-grams in each."""
    rate = (count + reference) / (size + reference_size)
    share = np.maximum(count, UNSEEN) / size
    reference_share = np.maximum(reference, UNSEEN) / reference_size
    return {
        "log_likelihood": _g2((count, size * rate), (reference, reference_size * rate)),
        "log_ratio": np.log2(share / reference_share),
    }


def telling_absence(sizes: np.ndarray) -> np.ndarray:
    """For each group, the count elsewhere from which a count of 0 in it is strong evidence."""
    with np.errstate(divide="ignore"):
        return STRONG_EVIDENCE / (2 * np.log(sizes.sum() / (sizes.sum() - sizes)))


def _g2(*cells: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    """2 Σ observed × ln(observed / expected), to which an empty cell adds nothing."""
    total = np.zeros(len(cells[0][0]))
    for observed, expected in cells:
        filled = (observed > 0) & (expected > 0)
        total += observed * np.log(np.divide(observed, expected, np.ones(len(total)), where=filled))
    return np.maximum(2 * total, 0)
