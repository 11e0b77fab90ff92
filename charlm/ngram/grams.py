"""Sorted windows -> the n-grams of each order, rolled up from where neighbouring rows differ."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from charlm.arrays.compiled import Bytes, Int32s, Int64s, kernel
from charlm.arrays.ragged import offsets_of
from charlm.ngram.ids import NOTHING
from charlm.ngram.keys import Layout, bits_for
from charlm.ngram.windows import BLOCK, Windows


@dataclass(frozen=True)
class Grams:
    """The n-grams of one order, in the order of their words, each a span of rows."""

    starts: np.ndarray
    stops: np.ndarray

    def sum(self, values: np.ndarray) -> np.ndarray:
        return self.difference(offsets_of(values))

    def difference(self, totals: np.ndarray) -> np.ndarray:
        return _differences(totals, self.starts, self.stops)


class Rows:
    """Windows in the order of their words, as columns."""

    def __init__(
        self,
        words: list[np.ndarray],
        extras: dict[str, np.ndarray],
        counts: np.ndarray,
        merged: np.ndarray | None = None,
        lefts: int | None = None,
    ) -> None:
        """Where the rows sum up one n-gram, `merged` is the number of spilled rows behind each,
        and `lefts` the number of different words before the n-gram.
        """
        self.lefts = lefts
        self.words, self.extras, self.counts, self.merged = words, extras, counts, merged
        self.shared = _shared_with_previous(words)

    @classmethod
    def unpacked(cls, windows: Windows, layout: Layout) -> Rows:
        fields = {
            name: np.empty(len(windows.counts), np.int32 if bits < 32 else np.int64)
            for name, (_, _, bits) in layout.fields.items()
        }
        for first in range(0, len(windows.counts), BLOCK):
            block = [key[first : first + BLOCK] for key in windows.keys]
            for name, column in fields.items():
                column[first : first + BLOCK] = layout.unpack(block, name)
        words = [fields.pop(name) for name in layout.words]
        return cls(words, fields, windows.counts)

    def grams(self, order: int) -> Grams:
        return Grams(*_spans(self.shared, self.words[order - 1], order))

    def grams_within(self, tag: str, by_tag: np.ndarray, order: int) -> Grams:
        """Each n-gram once for each tag, in the order of words, then tags.

        The spans refer to the rows as rearranged by `by_tag`, the stable order of their tags.
        """
        # 1. Number the n-grams in the order of their words, and rearrange the rows by tag.
        gram = np.cumsum(self.shared < order, dtype=np.int32).take(by_tag)
        tags = self.extras[tag].take(by_tag)
        # 2. A span begins wherever the tag or the n-gram changes.
        bounds = np.flatnonzero(np.append(_shared_with_previous((tags, gram)) < 2, True))
        starts, stops = bounds[:-1], bounds[1:]
        # 3. Leave out the windows that end too soon, and put the spans back in the words' order.
        spans = np.flatnonzero(self.words[order - 1].take(by_tag.take(starts)) != NOTHING)
        spans = spans.take(stable_order(gram.take(starts.take(spans))))
        return Grams(starts.take(spans), stops.take(spans))

    def shared_within(self, tag: str, words: int) -> np.ndarray:
        """How many of its first `words` words each row shares with an earlier row of the same tag.

        A row is thus the first of its n-gram with its tag where the result is below n, and
        counting those rows counts the n-gram's different tags.
        """
        tags = self.extras[tag].astype(np.int32, copy=False)
        return _shared_within(self.shared, tags, int(tags.max(initial=0)), words)


@kernel
def _spans(shared: Bytes, last_words: Int32s, order: int) -> tuple[Int64s, Int64s]:
    """A window that ends too soon makes a span of its own, which holds no n-gram."""
    starts, stops = np.empty(len(shared) + 1, np.int64), np.empty(len(shared) + 1, np.int64)
    spans = np.uint64(0)
    for row in range(len(shared)):
        # Every row writes both, which is quicker than a branch. Those without one, to `stops[0]`.
        is_whole = last_words[row] != NOTHING
        starts[spans] = row
        spans += np.uint64(is_whole & (shared[row] < order))
        stops[spans * np.uint64(is_whole)] = row + 1
    return starts[:spans], stops[1 : np.int64(spans) + 1]


@kernel
def _differences(totals: Int64s, starts: Int64s, stops: Int64s) -> Int64s:
    differences = np.empty(len(starts), np.int64)
    for span in range(len(starts)):
        differences[span] = totals[np.uint64(stops[span])] - totals[np.uint64(starts[span])]
    return differences


@kernel
def _shared_within(shared: Bytes, tags: Int32s, highest_tag: int, words: int) -> Bytes:
    """A row shares n words with its tag's last row if that lies in the same n-gram's span."""
    within = np.empty(len(tags), np.uint8)
    rows_up_to_tag = np.zeros(highest_tag + 1, np.uint32)
    span_starts = np.zeros(words, np.uint32)
    for row in range(len(tags)):
        tag, common = np.uint32(tags[row]), 0
        for n in range(words):
            span_starts[n] = max(span_starts[n], np.uint32(row * (shared[row] <= n)))
            common += rows_up_to_tag[tag] > span_starts[n]
        within[row], rows_up_to_tag[tag] = common, row + 1
    return within


def stable_order(values: np.ndarray) -> np.ndarray:
    """A stable argsort of integers from 0 up, several times faster than NumPy's."""
    row_bits = bits_for(len(values))
    if int(values.max(initial=0)).bit_length() + row_bits > 63:
        return np.argsort(values, kind="stable")
    tagged = np.left_shift(values, row_bits, dtype=np.int64)
    tagged |= np.arange(len(values))
    return pl.Series(tagged).sort().to_numpy() & ((1 << row_bits) - 1)


def _shared_with_previous(columns: Iterable[np.ndarray]) -> np.ndarray:
    """In how many leading columns each row equals the one before it."""
    shared, same = np.zeros(1, np.uint8), np.ones(1, bool)
    for column in columns:
        equal = np.zeros(len(column), bool)
        np.equal(column[1:], column[:-1], out=equal[1:])
        same = same & equal
        shared = shared + same.view(np.uint8)
    return shared
