"""A model's stored columns -> its weights and backoffs."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from charlm.lm.model import Level, NgramModel
from charlm.ngram.ids import BEGIN, END, NOTHING
from charlm.text.segments import offsets_of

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


def imported(stored: Stored, order: int, each: Map = map) -> NgramModel:
    def level(n: int) -> Level:
        children, words = stored(n - 1, "children"), len(lowest.keys)
        keys = np.repeat(np.arange(len(children)) * words, children) + stored(n, "word")
        return Level(keys, stored(n, "weight"), offsets_of(children), stored(n - 1, "backoff"))

    lowest = unigram_level(stored(1, "weight"))
    return NgramModel([lowest, *each(level, range(2, order + 1))])


def unigram_level(weights: np.ndarray, firsts: np.ndarray | None = None) -> Level:
    return Level(np.arange(len(weights)), weights, np.array([0, len(weights)]), np.zeros(1), firsts)


def _longest_first(order: int) -> range:
    """The large levels start first, so that the threads finish together."""
    return range(order, 1, -1)


def _from_counts(stored: Stored, discounts: list[list[float]], order: int) -> Level:
    children, pruned = stored(order - 1, "children"), stored(order - 1, "pruned")
    words, counts, vocabulary = (
        stored(order, "word"),
        stored(order, "count"),
        len(stored(1, "count")),
    )
    starts, discount = offsets_of(children), np.array([0, *discounts[order - 1]], float)
    keys, weights, backoffs = (
        np.empty(len(words), np.int64),
        np.empty(len(words)),
        np.ones(len(children)),
    )
    for contexts, rows in _blocks(starts):
        size = contexts.stop - contexts.start
        context = np.repeat(np.arange(size), children[contexts])
        keys[rows] = (context + contexts.start) * vocabulary + words[rows]
        taken = discount.take(counts[rows], mode="clip")
        # A pruned n-gram leaves its whole count to the shorter context.
        lost = 0.0 if pruned is None else pruned[contexts].astype(float)
        totals = np.bincount(context, counts[rows], size) + lost
        weights[rows] = (counts[rows] - taken) / totals.take(context)
        np.divide(
            np.bincount(context, taken, size) + lost, totals, backoffs[contexts], where=totals > 0
        )
    return Level(keys, weights, starts, backoffs, stored(order, "first"))


def _blocks(starts: np.ndarray) -> Iterator[tuple[slice, slice]]:
    """Some contexts at a time, and their n-grams, so that temporaries stay in the cache."""
    for first in range(0, len(starts) - 1, _CONTEXTS_IN_A_BLOCK):
        last = min(first + _CONTEXTS_IN_A_BLOCK, len(starts) - 1)
        yield slice(first, last), slice(starts[first], starts[last])
