"""A pair of words with more windows than one task can hold, counted piece by piece.

The windows of a prefix are cut by their next word, and a word that is still too frequent lengthens
the prefix. Each piece holds the longer n-grams whole. The prefix's own n-gram comes last, from
a summary of all its pieces.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import polars as pl

from charlm.ngram.grams import Rows
from charlm.ngram.ids import NOTHING
from charlm.ngram.keys import LEFT, POSITION, Layout
from charlm.ngram.ranges import NO_LIMIT, Range, cut_evenly
from charlm.ngram.spills import Slice, gather, rows_between
from charlm.ngram.windows import sort_windows
from charlm.runtime.stopping import stop_if_asked


class _Summary:
    """What a prefix's windows say about its own n-gram."""

    def __init__(self, layout: Layout) -> None:
        extras = [name for name, _ in layout.extras]
        self._lefts = np.zeros(1 << layout.word_bits if LEFT in extras else 0, bool)
        """Which words were seen before it."""
        self._tags = [name for name in extras if name not in (LEFT, POSITION)]
        self._figures: list[pl.DataFrame] = []
        """One frame, with a row for each combination of tags."""

    def add_rows(self, rows: Rows) -> None:
        extras = dict(rows.extras)
        if LEFT in extras:
            self._lefts[extras.pop(LEFT)] = True
        counts = rows.counts.astype(np.int64)
        self._add(pl.DataFrame(extras | {"count": counts, "merged": np.ones_like(counts)}))

    def add_summary(self, longer: _Summary) -> None:
        self._lefts |= longer._lefts
        self._add(longer._figures[0])

    def as_rows(self, prefix: list[int]) -> Rows:
        columns = {column.name: column.to_numpy() for column in self._figures[0]}
        counts, merged = columns.pop("count"), columns.pop("merged")
        words = [np.full(len(counts), word, np.int32) for word in prefix]
        lefts = int(np.count_nonzero(self._lefts)) if len(self._lefts) else None
        return Rows(words, columns, counts, merged, lefts)

    def _add(self, figures: pl.DataFrame) -> None:
        rows = pl.concat([*self._figures, figures], how="diagonal")
        sums = [pl.sum("count", "merged"), *([pl.min(POSITION)] if POSITION in rows else [])]
        self._figures = [rows.group_by(self._tags).agg(sums) if self._tags else rows.select(sums)]


@dataclass
class Splitter[Result]:
    layout: Layout
    task: Callable[[Range[Result]], Result]
    number: int
    """Of the range that is being split."""
    size: int
    """The rows of a piece."""
    results: list[Result] = field(default_factory=list)

    def count(self, head: int, slices: list[Slice]) -> list[Result]:
        """Run the task on all windows that begin with `head`. Its results are in order of part."""
        exact = [s.part(*rows_between(s.key(0), self.layout, head, head + 1)) for s in slices]
        exact = list(filter(len, exact))
        pair = list(divmod(head, 1 << self.layout.word_bits))
        self._count_prefix(pair[-self.layout.order :], exact, lowest_order=1)
        return self.results

    def _count_prefix(self, prefix: list[int], slices: list[Slice], lowest_order: int) -> _Summary:
        """Count the longer n-grams, and then the prefix's own."""
        depth, summary, continuations = len(prefix), _Summary(self.layout), []
        if depth == self.layout.order or prefix[-1] == NOTHING:
            for whole in slices:  # Nothing follows, and one spill's slice always fits.
                summary.add_rows(self._rows([whole]))
        else:
            for word, piece in self._cut_by_word(depth, slices):
                if word is None:
                    self._count_piece(piece, depth, summary)
                else:
                    summary.add_summary(self._count_prefix([*prefix, word], piece, depth + 1))
                continuations.append(self.results[-1])
        self._run(summary.as_rows(prefix), range(lowest_order, depth + 1), continuations)
        return summary

    def _count_piece(self, piece: list[Slice], depth: int, summary: _Summary) -> None:
        rows = self._rows(piece)
        self._run(rows, range(depth + 1, self.layout.order + 1), [])
        summary.add_rows(rows)

    def _cut_by_word(
        self, depth: int, slices: list[Slice]
    ) -> Iterator[tuple[int | None, list[Slice]]]:
        """Pieces in order. One that is too large comes with the word that all its rows have."""
        name = self.layout.words[depth]

        def words_of(spill: Slice) -> np.ndarray:
            key = spill.key(self.layout.fields[name][0])
            return self.layout.unpack([key] * self.layout.keys, name).view(np.uint64)

        step = max(1, self.size // (16 * len(slices)))
        noted = np.concatenate([words_of(spill)[::step].copy() for spill in slices])
        words, notes = np.unique(noted, return_counts=True)
        bounds = cut_evenly(words, notes * step, self.size)
        cuts = [np.searchsorted(words_of(spill), bounds).tolist() for spill in slices]
        for n, (low, high) in enumerate(pairwise(bounds.tolist())):
            piece = [s.part(*cut[n : n + 2]) for s, cut in zip(slices, cuts, strict=True)]
            if piece := list(filter(len, piece)):
                yield low if high == low + 1 and sum(map(len, piece)) > self.size else None, piece

    def _rows(self, slices: list[Slice]) -> Rows:
        stop_if_asked()
        windows = sort_windows(gather(slices, self.layout, 0, NO_LIMIT), self.layout)
        return Rows.unpacked(windows, self.layout)

    def _run(self, rows: Rows, orders: range, continuations: list[Result]) -> None:
        part = self.number, len(self.results) + 1
        self.results.append(self.task(Range(part, rows, orders, continuations)))
