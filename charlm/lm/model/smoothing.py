"""A model's stored columns -> its weights and backoffs."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from charlm.lm.model.level import Level
from charlm.lm.model.ngrams import NgramModel
from charlm.ngram.ids import BEGIN, END, NOTHING

Stored = Callable[[int, str], Any]
"""An order's column by name, or None if it has no such column."""
Map = Callable[[Callable[[int], Level], Iterable[int]], Iterable[Level]]

_CONTEXTS_IN_A_BLOCK = 1 << 15


def kneser_ney(stored: Stored, discounts: list[list[float]], each: Map = map) -> NgramModel:
    """Interpolated modified Kneser-Ney: section 3 of Heafield et al. (2013)."""
    counts = stored(1, "count")
    pruned, counts = counts[NOTHING], np.r_[0, counts[1:]]
    taken = np.array([0, *discounts[0]]).take(counts, mode="clip")
    uniform = (taken.sum() + pruned) / (len(counts) - END)
    probabilities = (counts - taken + uniform) / (counts.sum() + pruned)
    probabilities[[NOTHING, BEGIN]] = 0
    levels = each(partial(_from_counts, stored, discounts), _longest_first(len(discounts)))
    return NgramModel([unigram_level(probabilities), *reversed(list(levels))])


def stupid_backoff(stored: Stored, order: int, alpha: float, each: Map = map) -> NgramModel:
    """Relative frequencies, above add-one unigrams: Brants et al. (2007), with Burkov's floor."""
    counts = stored(1, "count")
    scores = (counts + 1) / (counts.sum() + np.count_nonzero(counts))
    levels = each(partial(_from_counts, stored, [[0, 0, 0]] * order), _longest_first(order))
    lowest = unigram_level(scores, stored(1, "first"))
    return NgramModel([lowest, *reversed(list(levels))], alpha, np.r_[0, counts[1:]])


def imported(stored: Stored, order: int, interpolated: bool, each: Map = map) -> NgramModel:
    def level(n: int) -> Level:
        starts = starts_of(stored(n - 1, "children"))
        words, weights, backoffs = stored(n, "word"), stored(n, "weight"), stored(n - 1, "backoff")
        return Level(words, weights, starts, backoffs, listed=stored(n, "probability"))

    levels = [unigram_level(stored(1, "weight")), *each(level, range(2, order + 1))]
    return NgramModel(levels, interpolated=interpolated)


def unigram_level(weights: np.ndarray, firsts: np.ndarray | None = None) -> Level:
    ids = np.arange(len(weights), dtype=np.int32)
    return Level(ids, weights, np.array([0, len(ids)]), np.zeros(1), firsts)


def starts_of(children: np.ndarray) -> np.ndarray:
    starts = np.zeros(len(children) + 1, np.int32 if children.sum() < 2**31 else np.int64)
    starts[1:] = children
    return np.cumsum(starts, out=starts, dtype=starts.dtype)


def _longest_first(order: int) -> range:
    """The large levels start first, so that the threads finish together."""
    return range(order, 1, -1)


def _from_counts(stored: Stored, discounts: list[list[float]], order: int) -> Level:
    starts, pruned = starts_of(stored(order - 1, "children")), stored(order - 1, "pruned")
    weights, backoffs = stored(order, "count").astype(float, copy=False), np.ones(len(starts) - 1)
    discount = np.array([0, *discounts[order - 1]], float)
    # Some contexts at a time, so that temporaries stay in the cache.
    for first in range(0, len(backoffs), _CONTEXTS_IN_A_BLOCK):
        bounds = starts[first : first + _CONTEXTS_IN_A_BLOCK + 1].astype(np.int64)
        rows, bounds = slice(bounds[0], bounds[-1]), bounds - bounds[0]
        followed = np.flatnonzero(bounds[1:] > bounds[:-1])
        bounds = np.append(bounds.take(followed), bounds[-1])
        counts = weights[rows]
        taken = discount.take(counts.astype(np.intp), mode="clip")
        totals, spare = _sums(bounds, counts, taken)
        if pruned is not None:
            # A pruned n-gram leaves its whole count to the shorter context.
            lost = pruned[first:].take(followed)
            totals, spare = totals + lost, spare + lost
        backoffs[first:][followed] = spare / totals
        context = np.zeros(len(taken), np.int64)
        context[bounds[1:-1]] = 1
        counts -= taken
        counts /= totals.take(context.cumsum(out=context))
    return Level(stored(order, "word"), weights, starts, backoffs, stored(order, "first"))


def _sums(
    bounds: np.ndarray, counts: np.ndarray, taken: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Of both columns in each span. As one complex column they take one pass, not two."""
    both = np.empty(len(counts), complex)
    both.real, both.imag = counts, taken
    sums = np.add.reduceat(both, bounds[:-1])
    return sums.real.copy(), sums.imag
