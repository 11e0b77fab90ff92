"""A range's rows -> the counts that a model stores.

Each order is a set of columns, in the order of the n-grams' words:

    word      the last word's id
    count     Kneser-Ney's adjusted count, or stupid backoff's plain one
    children  how many rows of the next order continue it (below the top order)
    pruned    the summed counts of its continuations that were pruned (likewise, if any can be)
    first     where it first occurs (stupid backoff only)
"""

from dataclasses import dataclass

import numpy as np

from charlm.ngram.grams import Grams, Rows, running_total
from charlm.ngram.ids import BEGIN

LEFT, POSITION = "left", "position"
"""The extra field of Kneser-Ney's windows, and that of stupid backoff's."""

Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class RangeCounts:
    orders: list[Columns]
    """Its unigrams hold only this range's share of `children`, `pruned` and `first`."""
    counts_of_counts: np.ndarray
    """[order, 4] How many n-grams had each count from 1 to 4 before pruning; none of unigrams."""
    followers: np.ndarray
    """The second word of every bigram, pruned or not: a unigram's adjusted count is its share."""


def left_neighbours(ids: np.ndarray) -> np.ndarray:
    """The id before each, for marked segments. That before `<s>` is `</s>`, and is never used."""
    return np.roll(ids, 1)


def range_counts(rows: Rows, thresholds: list[int]) -> RangeCounts:
    """`thresholds` has one entry for each order: an n-gram stays if it occurs more often."""
    top = len(thresholds)
    totals = running_total(rows.counts)
    shared = rows.shared_within(LEFT, top - 1) if LEFT in rows.fields else None
    orders: list[Columns] = []
    counts_of_counts, followers = np.zeros((top, 4), np.int64), np.zeros(0, np.int32)
    contexts = None
    for order, threshold in enumerate(thresholds, start=1):
        grams = rows.grams(order)
        counts = raw = grams.difference(totals)
        if shared is not None and 1 < order < top:
            opens_segment = rows.words[0].take(grams.starts) == BEGIN
            counts = np.where(opens_segment, raw, grams.sum(shared < order))
        if order == 2:
            followers = rows.words[1].take(grams.starts)
        if contexts is not None:
            counts_of_counts[order - 1] = count_counts(counts)
            if threshold:
                kept = raw > threshold
                orders[-1]["pruned"] = contexts.sum(_at_rows(rows, grams, counts * ~kept))
                grams, counts = Grams(grams.starts[kept], grams.stops[kept]), counts[kept]
            orders[-1]["children"] = contexts.sum(_at_rows(rows, grams, np.True_))
        orders.append({"word": rows.words[order - 1].take(grams.starts), "count": counts})
        if POSITION in rows.fields:
            orders[-1]["first"] = _least(rows.fields[POSITION], grams)
        contexts = grams
    return RangeCounts(orders, counts_of_counts, followers)


def count_counts(counts: np.ndarray) -> np.ndarray:
    return np.array([np.count_nonzero(counts == count) for count in (1, 2, 3, 4)])


def _at_rows(rows: Rows, grams: Grams, values: np.ndarray | np.bool_) -> np.ndarray:
    spread = np.zeros(len(rows.counts), values.dtype)
    spread[grams.starts] = values
    return spread


def _least(values: np.ndarray, grams: Grams) -> np.ndarray:
    bounds = np.stack([grams.starts, grams.stops], axis=1).ravel()
    return np.minimum.reduceat(np.append(values, 0), bounds)[::2]
