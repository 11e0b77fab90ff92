"""Ranges' counts -> the unigrams and the discounts, which depend on every range."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from charlm.lm.estimate.adjusted import (
    Columns,
    Pruning,
    count_counts,
    followers,
    left_neighbours,
    range_counts,
)
from charlm.lm.model import building
from charlm.lm.model.ngrams import NgramModel
from charlm.ngram.grams import Rows
from charlm.ngram.ids import BEGIN, NOTHING, with_markers
from charlm.ngram.keys import LEFT, Layout, bits_for
from charlm.ngram.unigrams import whole_unigrams
from charlm.ngram.windows import Stream, count_windows

FALLBACK_DISCOUNTS = [0.5, 1.0, 1.5]


def discounts_from(counts_of_counts: np.ndarray) -> list[float]:
    """D1, D2 and D3+ of one order: equation 26 in Chen and Goodman (1998)."""
    n = [0, *counts_of_counts.tolist()]
    if not all(n[1:4]):
        return FALLBACK_DISCOUNTS
    y = n[1] / (n[1] + 2 * n[2])
    discounts = [k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3)]
    # A discount of 0, even one blurred by rounding, would leave nothing for unseen words.
    usable = all(1e-9 < discount <= k for k, discount in enumerate(discounts, start=1))
    return discounts if usable else FALLBACK_DISCOUNTS


def unigrams(
    shares: Iterable[pl.DataFrame],
    followers: Iterable[np.ndarray] | None,
    words: int,
    surviving: int,
) -> tuple[Columns, np.ndarray]:
    """Every id's row, and the counts of counts. With each range's `followers`, those are counted.

    Ids from `surviving` on are pruned. Row `NOTHING` stands for the empty context, and its
    `count` is theirs.
    """
    columns: Columns = {}
    for rows in whole_unigrams(shares):
        for column in rows.drop("word"):
            unseen = np.iinfo(np.int64).max if column.name == "first" else 0
            if column.name not in columns:
                columns[column.name] = np.full(words, unseen)
            columns[column.name][rows["word"].to_numpy()] = column.to_numpy()
    if followers is not None:
        columns["count"][:] = sum(np.bincount(own, minlength=words) for own in followers)
    counts = columns["count"]
    counts[BEGIN] = 0
    counts_of_counts = count_counts(counts)
    counts[NOTHING] = counts[surviving:].sum()
    return {name: values[:surviving] for name, values in columns.items()}, counts_of_counts


def kneser_ney_layout(order: int, words: int) -> Layout:
    """Below order 3 no left neighbours are needed: the bigrams themselves adjust the unigrams."""
    bits = bits_for(words)
    return Layout(order, bits, ((LEFT, bits),) if order > 2 else ())


def estimate(ids: np.ndarray, lengths: np.ndarray, words: int, order: int) -> NgramModel:
    """Kneser-Ney over segments in memory, as one range. `ids` has no markers."""
    ids, lengths = with_markers(ids, lengths)
    layout = kneser_ney_layout(order, words)
    stream = Stream(ids, lengths, {LEFT: left_neighbours(ids)})
    rows = Rows.unpacked(count_windows(stream, layout, 0, len(ids)), layout)
    share, *higher = range_counts(rows, range(1, order + 1), Pruning([0] * order))
    seconds = [followers(rows)] if order > 1 else None
    lowest, counted = unigrams([pl.DataFrame(share.columns)], seconds, words, words)
    discounts = [discounts_from(c) for c in (counted, *(own.counts_of_counts for own in higher))]
    model = building.from_columns([lowest, *(own.columns for own in higher)])
    building.kneser_ney(model, discounts)
    return model
