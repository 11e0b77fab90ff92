"""A range's rows -> the counts that a model stores.

Each order is a set of columns, in the order of the n-grams' words:

    word      the last word's id
    count     Kneser-Ney's adjusted count, or stupid backoff's plain one
    children  how many rows of the next order continue it (below the top order)
    pruned    the summed counts of its continuations that were pruned (likewise, if any can be)
    first     where it first occurs (stupid backoff only)
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from charlm.ngram.grams import Grams, Rows, running_total
from charlm.ngram.ids import BEGIN

LEFT, POSITION = "left", "position"
"""The extra field of Kneser-Ney's windows, and that of stupid backoff's."""

Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class OrderCounts:
    order: int
    columns: Columns
    """Unigrams hold only this range's share of `children`, `pruned` and `first`."""
    counts_of_counts: np.ndarray
    """How many n-grams had each count from 1 to 4 before pruning."""


def left_neighbours(ids: np.ndarray) -> np.ndarray:
    """The id before each, for marked segments. That before `<s>` is `</s>`, and is never used."""
    return np.roll(ids, 1)


def range_counts(rows: Rows, thresholds: list[int]) -> Iterator[OrderCounts]:
    """Order by order. An n-gram stays if it occurs more often than its order's threshold."""
    top = len(thresholds)
    shared = rows.shared_within(LEFT, top - 1) if LEFT in rows.fields else None
    totals = running_total(rows.counts)
    lower: tuple[Grams, OrderCounts] | None = None
    for order, threshold in enumerate(thresholds, start=1):
        grams = rows.grams(order)
        counts = grams.difference(totals)
        kept = counts > threshold
        if shared is not None and 1 < order < top:
            # Those that begin with <s> come first, and keep their plain counts.
            opening = np.searchsorted(
                grams.starts, np.searchsorted(rows.words[0], np.int32(BEGIN + 1))
            )
            counts[opening:] = grams.sum(shared < order)[opening:]
        counts_of_counts = count_counts(counts)
        if lower:
            contexts, finished = lower
            if threshold:
                finished.columns["pruned"] = contexts.sum(_at_rows(rows, grams, counts * ~kept))
                grams, counts = Grams(grams.starts[kept], grams.stops[kept]), counts[kept]
            finished.columns["children"] = contexts.sum(_at_rows(rows, grams, np.True_))
            yield finished
            del contexts, finished
        columns = {"word": rows.words[order - 1].take(grams.starts), "count": counts}
        if POSITION in rows.fields:
            columns["first"] = _least(rows.fields[POSITION], grams)
        lower = grams, OrderCounts(order, columns, counts_of_counts)
    if lower:
        yield lower[1]


def followers(rows: Rows) -> np.ndarray:
    """The second word of every bigram, pruned or not. A unigram's adjusted count is its share."""
    return rows.words[1].take(rows.grams(2).starts) if len(rows.words) > 1 else rows.words[0][:0]


def count_counts(counts: np.ndarray) -> np.ndarray:
    return np.array([np.count_nonzero(counts == count) for count in (1, 2, 3, 4)])


def _at_rows(rows: Rows, grams: Grams, values: np.ndarray | np.bool_) -> np.ndarray:
    spread = np.zeros(len(rows.counts), values.dtype)
    spread[grams.starts] = values
    return spread


def _least(values: np.ndarray, grams: Grams) -> np.ndarray:
    bounds = np.stack([grams.starts, grams.stops], axis=1).ravel()
    return np.minimum.reduceat(np.append(values, 0), bounds)[::2]
