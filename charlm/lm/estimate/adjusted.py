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

from charlm.arrays.ragged import offsets_of
from charlm.ngram.grams import Grams, Rows
from charlm.ngram.ids import BEGIN, END, NOTHING
from charlm.ngram.keys import LEFT, POSITION

Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Pruning:
    """An n-gram stays if it occurs more often than its order's threshold, and all its words do."""

    thresholds: list[int]
    first_excluded: int | None = None
    """The words from this id on are outside a limited vocabulary."""

    def affects(self, order: int) -> bool:
        return self.thresholds[order - 1] > 0 or self.first_excluded is not None

    def kept(self, rows: Rows, order: int, grams: Grams, counts: np.ndarray) -> np.ndarray:
        kept = counts > self.thresholds[order - 1]
        for words in rows.words[:order] if self.first_excluded is not None else ():
            kept &= words.take(grams.starts) < self.first_excluded
        return kept


@dataclass(frozen=True)
class OrderCounts:
    order: int
    columns: Columns
    """Unigrams hold only this range's share of `children`, `pruned` and `first`."""
    counts_of_counts: np.ndarray
    """How many n-grams had each count from 1 to 4 before pruning."""
    lost: int
    """The summed counts of the n-grams that were pruned."""


def left_neighbours(ids: np.ndarray) -> np.ndarray:
    """The id before each, for marked segments. That before `<s>` is `</s>`, and is never used."""
    # No n-gram starts with `</s>`, and without a neighbour all its windows merge into one.
    return np.where(ids == END, NOTHING, np.roll(ids, 1))


def range_counts(rows: Rows, orders: range, pruning: Pruning) -> Iterator[OrderCounts]:
    """Order by order. The last of `orders` lacks `children` and `pruned`."""
    top = len(pruning.thresholds)
    shared = rows.shared_within(LEFT, top - 1) if LEFT in rows.extras else None
    totals = offsets_of(rows.counts)
    lower: tuple[Grams, OrderCounts] | None = None
    for order in orders:
        grams = rows.grams(order)
        counts = grams.difference(totals)
        # Unigrams are pruned once all ranges' shares are summed.
        pruned = order > 1 and pruning.affects(order)
        kept = pruning.kept(rows, order, grams, counts) if pruned else None
        if (shared is not None or rows.lefts) and 1 < order < top:
            # Those that begin with <s> come first, and keep their plain counts.
            opening = grams.starts.searchsorted(rows.words[0].searchsorted(np.int32(BEGIN + 1)))
            counts[opening:] = rows.lefts if shared is None else grams.sum(shared < order)[opening:]
        counts_of_counts, lost = count_counts(counts), 0
        if kept is not None:
            dropped = counts * ~kept
            if lower:
                lower[1].columns["pruned"] = lower[0].sum(_at_rows(rows, grams, dropped))
            lost = int(dropped.sum())
            grams, counts = Grams(grams.starts[kept], grams.stops[kept]), counts[kept]
        if lower:
            lower[1].columns["children"] = lower[0].sum(_at_rows(rows, grams, np.True_))
            yield lower[1]
            lower = None
        columns = {"word": rows.words[order - 1].take(grams.starts), "count": counts}
        if POSITION in rows.extras:
            columns["first"] = _least(rows.extras[POSITION], grams)
        lower = grams, OrderCounts(order, columns, counts_of_counts, lost)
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
