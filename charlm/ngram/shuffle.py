"""Shards -> ranges: the one algorithm behind every count and model, on threads or a cluster.

Each shard sorts its windows and spills them, noting the first two words of every so-many rows.
Those notes cut all windows into ranges of (w1, w2) of about equal size. A range then gathers its
slice of every spill and needs nothing else: no n-gram above a unigram lies in two ranges.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import TypeVar

import numpy as np

from charlm.ngram.grams import Rows
from charlm.ngram.keys import Layout
from charlm.ngram.windows import BLOCK, Stream, Windows, count_windows, sort_windows
from charlm.store.paths import open_to_read
from charlm.workers import Workers

Result = TypeVar("Result")

DOCUMENT = "document"
"""A field that enters as the document's number, and reaches a range as `Rows.shared_within` it."""

_NO_LIMIT = np.iinfo(np.uint64).max


@dataclass(frozen=True)
class _Spill:
    """A file of sorted windows: each key's column, then the counts."""

    path: Path
    rows: int
    step: int
    heads: np.ndarray
    """Of every `step`-th row."""


@dataclass(frozen=True)
class _Range:
    number: int
    low: int
    high: int
    rows: int
    slices: list[tuple[Path, int, int, int]]
    """A spill, its rows, and from where to where this range's windows may lie in it."""


def row_bytes(layout: Layout) -> int:
    """The memory that a task takes for each window, at its peak."""
    return 60 + 32 * layout.keys + 12 * layout.order + 60 * len(layout.extras)


def map_ranges(
    streams: Sequence[Callable[[], Stream]],
    tokens: int,
    layout: Layout,
    task: Callable[[int, Rows], Result],
    scratch: Path,
    workers: Workers,
) -> list[Result]:
    """Run a task on each range's number and rows. The results come in the order of the words."""
    fitting = workers.share // row_bytes(layout)
    size = min(fitting, ideal_range_rows(tokens))
    step = max(1, size // (16 * len(streams)), tokens // 4_000_000)
    spill = partial(_spill, layout, fitting, step, scratch, workers.here())
    spilled = workers.map("Sorting", spill, list(enumerate(streams)))
    ranges = list(_ranges([spill for spills in spilled for spill in spills], size, workers.threads))

    largest = max(part.rows for part in ranges)
    # What runs alone has all of the process's freed memory to draw on, so it needs less.
    workers.require(
        largest * row_bytes(layout) * 5 // 9, "The most frequent pair of words", "a lower --order"
    )
    # A pair too frequent for one thread's share is counted while nothing else runs.
    ordinary = [part for part in ranges if part.rows <= 1.25 * fitting or workers.cluster]
    heavy = [part for part in ranges if part.rows > 1.25 * fitting and not workers.cluster]
    count = partial(_count, layout, task)
    results = workers.map("Counting", count, ordinary) + workers.here(1).map(
        "Counting", count, heavy
    )
    return [result for _, result in sorted(results, key=lambda numbered: numbered[0])]


def ideal_range_rows(tokens: int) -> int:
    """Small ranges fit the cache, but each reads from every spill, so they grow with the corpus."""
    return max(100_000, 256 * math.isqrt(tokens))


def _spill(
    layout: Layout,
    most_rows: int,
    step: int,
    scratch: Path,
    workers: Workers,
    numbered: tuple[int, Callable[[], Stream]],
) -> list[_Spill]:
    number, stream = numbered[0], numbered[1]()
    cuts = np.linspace(0, stream.size, -(-stream.size // most_rows) + 1).astype(int)
    if DOCUMENT in stream.extras:
        docs = stream.extras[DOCUMENT][: stream.size]
        cuts = np.unique(np.append(np.searchsorted(docs, docs[cuts[:-1]]), stream.size))
        workers.require(np.diff(cuts).max(initial=0) * row_bytes(layout), "The longest document")
    spills = []
    for start, stop in pairwise(cuts.tolist()):
        windows = count_windows(stream, layout, start, stop)
        if DOCUMENT in stream.extras:
            windows = _with_documents_resolved(windows, layout)
        path = scratch / f"{number}-{start}.windows"
        with path.open("wb") as file:
            for column in (*windows.keys, windows.counts):
                file.write(column.reshape(-1).view(np.uint8).data)
        spills.append(
            _Spill(path, len(windows.counts), step, layout.heads(windows.keys[0][::step]))
        )
    return spills


def _with_documents_resolved(windows: Windows, layout: Layout) -> Windows:
    """A document lies in one spill, so here is where its repeated n-grams can be told."""
    rows = Rows(windows, layout)
    fields = rows.fields | {DOCUMENT: rows.shared_within(DOCUMENT, layout.order)}
    keys = [np.empty_like(key) for key in windows.keys]
    for first in range(0, len(windows.counts), BLOCK):
        block = slice(first, first + BLOCK)
        columns = {name: column[block].astype(np.uint64) for name, column in fields.items()}
        layout.pack(columns, [key[block] for key in keys])
    return Windows(keys, windows.counts)


def _ranges(spills: list[_Spill], size: int, threads: int) -> Iterator[_Range]:
    heads, notes = np.unique(np.concatenate([spill.heads for spill in spills]), return_counts=True)
    step = spills[0].step
    before = (np.cumsum(notes) - notes) * step
    rows = int(notes.sum()) * step
    if rows > size:
        # As many ranges for each thread, so that none is left working alone.
        size = math.ceil(rows / threads / math.ceil(rows / threads / size))
    # A pair that fills half a range gets one to itself, so that no range is larger than it must be.
    heavy = heads[notes * step > size // 2]
    evenly = heads[np.flatnonzero(np.diff(before // size)) + 1]
    bounds = np.unique(
        np.concatenate([np.array([0, _NO_LIMIT], np.uint64), evenly, heavy, heavy + 1])
    )
    found = np.array([np.searchsorted(spill.heads, bounds) for spill in spills])
    for number, (low, high) in enumerate(pairwise(bounds.tolist())):
        slices = [
            (spill.path, spill.rows, max(0, start - 1) * step, min(spill.rows, stop * step))
            for spill, (start, stop) in zip(
                spills, found[:, number : number + 2].tolist(), strict=True
            )
        ]
        rows = int((found[:, number + 1] - found[:, number]).sum()) * step
        yield _Range(number, low, high, rows, slices)


def _count(layout: Layout, task: Callable[[int, Rows], Result], part: _Range) -> tuple[int, Result]:
    return part.number, task(part.number, Rows(sort_windows(_gather(part, layout), layout), layout))


def _gather(part: _Range, layout: Layout) -> Windows:
    room = sum(stop - start for _, _, start, stop in part.slices)
    columns: list[np.ndarray] = [np.empty((room, 2), np.uint64) for _ in range(layout.keys)]
    columns.append(np.empty(room, np.uint32))
    filled = 0
    for path, rows, start, stop in part.slices:
        with open_to_read(path) as file:
            offset = 0
            for number, column in enumerate(columns):
                block, width = (
                    column[filled : filled + stop - start],
                    column.strides[0] if room else 0,
                )
                file.seek(offset + start * width)
                file.readinto(block.reshape(-1).view(np.uint8).data)  # type: ignore[attr-defined]
                offset += rows * width
                if number == 0:
                    bounds = np.array([part.low, part.high], np.uint64)
                    skip, end = np.searchsorted(layout.heads(block), bounds).tolist()
                    block[: end - skip] = block[skip:end]
                    start, stop = start + skip, start + end
        filled += stop - start
    return Windows([column[:filled] for column in columns[:-1]], columns[-1][:filled])
