"""A model's stored columns -> its weights and backoffs."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from charlm.arrays.ragged import offsets_of
from charlm.lm.model.level import Level
from charlm.lm.model.ngrams import NgramModel, StupidBackoff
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


def stupid_backoff(stored: Stored, order: int, alpha: float, each: Map = map) -> StupidBackoff:
    """Relative frequencies, above add-one unigrams: Brants et al. (2007), with Burkov's floor."""

    def level(n: int) -> Level:
        plain = _from_counts(stored, [[0, 0, 0]] * order, n)
        plain.backoffs.fill(1)
        return replace(plain, listed=plain.weights, firsts=stored(n, "first"))

    counts = stored(1, "count")
    scores = (counts + 1) / (counts.sum() + np.count_nonzero(counts))
    lowest = replace(unigram_level(scores), firsts=stored(1, "first"))
    levels = [lowest, *reversed(list(each(level, _longest_first(order))))]
    return StupidBackoff(levels, alpha=alpha, unigram_counts=np.r_[0, counts[1:]])


def imported(stored: Stored, order: int, interpolated: bool, each: Map = map) -> NgramModel:
    def level(n: int) -> Level:
        starts = starts_of(stored(n - 1, "children"))
        words, weights, backoffs = stored(n, "word"), stored(n, "weight"), stored(n - 1, "backoff")
        return Level(words, weights, starts, backoffs, listed=stored(n, "probability"))

    levels = [unigram_level(stored(1, "weight")), *each(level, range(2, order + 1))]
    return NgramModel(levels, interpolated=interpolated)


def unigram_level(weights: np.ndarray) -> Level:
    ids = np.arange(len(weights), dtype=np.int32)
    return Level(ids, weights, np.array([0, len(ids)]), np.zeros(1))


def starts_of(children: np.ndarray) -> np.ndarray:
    return offsets_of(children, np.int32 if children.sum() < 2**31 else np.int64)


def _longest_first(order: int) -> range:
    """The large levels start first, so that the threads finish together."""
    return range(order, 1, -1)


def _from_counts(stored: Stored, discounts: list[list[float]], order: int) -> Level:
    """weight = (count − discount) / total, and backoff = (discounts + pruned counts) / total."""
    starts = starts_of(stored(order - 1, "children"))
    pruned = stored(order - 1, "pruned")
    # The counts are overwritten by their weights, which spares the model's largest array.
    values = stored(order, "count").astype(float, copy=False)
    backoffs = np.ones(len(starts) - 1)
    discount_of = np.array([0, *discounts[order - 1]], float)
    # Some contexts at a time, so that temporaries stay in the cache.
    for first in range(0, len(backoffs), _CONTEXTS_IN_A_BLOCK):
        bounds = starts[first : first + _CONTEXTS_IN_A_BLOCK + 1]
        rows, sizes = slice(bounds[0], bounds[-1]), np.diff(bounds)
        context = np.repeat(np.arange(len(sizes)), sizes)
        taken = discount_of.take(values[rows].astype(np.intp), mode="clip")
        lost = 0 if pruned is None else pruned[first : first + len(sizes)]
        totals = np.bincount(context, values[rows], len(sizes)) + lost
        spare = np.bincount(context, taken, len(sizes)) + lost
        np.divide(spare, totals, out=backoffs[first : first + len(sizes)], where=sizes > 0)
        values[rows] = (values[rows] - taken) / totals.take(context)
    return Level(stored(order, "word"), values, starts, backoffs)
