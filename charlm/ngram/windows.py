"""Token ids -> sorted windows.

A window is the `order` ids from one position on, with `NOTHING` beyond its segment's end. Every
n-gram is the start of a window, so one sort by window groups the n-grams of all orders.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from charlm.ngram.keys import Layout, from_polars, to_polars

BLOCK = 1 << 14
"""Rows that pass through NumPy together, so that its temporaries stay in the cache."""


@dataclass(frozen=True)
class Stream:
    ids: np.ndarray
    lengths: np.ndarray
    extras: dict[str, np.ndarray] = field(default_factory=dict)
    """For each of the layout's extra fields, its value at each position."""
    borrowed: int = 0
    """Ids at the end that only complete earlier windows: they belong to the next stream."""

    @property
    def size(self) -> int:
        return len(self.ids) - self.borrowed


def continued(ids: np.ndarray, following: Iterable[np.ndarray], order: int) -> Stream:
    """Under `--segment none`: one long segment, whose last windows reach into later shards."""
    parts, missing = [ids], order - 1
    for later in following if missing and len(ids) else ():
        parts.append(later[:missing])
        missing -= len(parts[-1])
        if not missing:
            break
    joined = np.concatenate(parts)
    lengths = np.array([len(joined)] if len(joined) else [], int)
    return Stream(joined, lengths, borrowed=len(joined) - len(ids))


@dataclass(frozen=True)
class Windows:
    keys: list[np.ndarray]
    counts: np.ndarray


def count_windows(stream: Stream, layout: Layout, start: int, stop: int) -> Windows:
    """The windows that begin from `start` to `stop`, in the order of their words."""
    keys = _frame(_shifted(stream, layout, start, stop)).sort(_names(layout.word_keys))
    counted = keys.group_by(keys.columns, maintain_order=True).len()
    return Windows([from_polars(counted[name]) for name in keys.columns], counted["len"].to_numpy())


def sort_windows(windows: Windows, layout: Layout) -> Windows:
    """Put windows from several streams in the order of their words. It may overwrite them."""
    count_bits = int(windows.counts.max(initial=0)).bit_length()
    if layout.keys == 1 and count_bits <= layout.spare_bits:
        # A lone column sorts twice as fast, so the count rides in the key's spare bits.
        windows.keys[0][:, 0] |= windows.counts
        key = from_polars(to_polars(windows.keys[0]).sort())
        return Windows([key], key[:, 0].astype(np.uint32) & np.uint32((1 << count_bits) - 1))
    rows = _frame(windows.keys).with_columns(count=pl.Series(windows.counts))
    *keys, counts = rows.sort(_names(layout.word_keys))
    return Windows([from_polars(key) for key in keys], counts.to_numpy())


def _shifted(stream: Stream, layout: Layout, start: int, stop: int) -> list[np.ndarray]:
    """The id column shifted by 0 … order - 1, packed."""
    keys = [np.empty((stop - start, 2), np.uint64) for _ in range(layout.keys)]
    goes_on = np.ones(len(stream.ids), bool)
    goes_on[np.cumsum(stream.lengths) - 1] = False
    for first in range(start, stop, BLOCK):
        size = min(BLOCK, stop - first)
        reach = slice(first, first + size + layout.order)
        ids = np.zeros(size + layout.order, np.int64)
        joined = np.zeros(len(ids), bool)
        available = len(goes_on[reach])
        ids[:available] = stream.ids[reach]
        joined[:available] = goes_on[reach]
        fields = {n: v[first : first + size].astype(np.int64) for n, v in stream.extras.items()}
        for word in layout.words:
            fields[word] = ids[:size]
            ids = ids[1:] * joined[: len(ids) - 1]
        layout.pack(fields, [key[first - start : first - start + size] for key in keys])
    return keys


def _names(keys: int) -> list[str]:
    return [f"key{n}" for n in range(keys)]


def _frame(keys: list[np.ndarray]) -> pl.DataFrame:
    return pl.DataFrame(dict(zip(_names(len(keys)), map(to_polars, keys), strict=True)))
