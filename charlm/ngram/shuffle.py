"""Shards -> ranges: the one algorithm behind every count and model, on threads or a cluster.

Each shard sorts its windows and spills them, noting the first two words of every so-many rows.
Those notes cut all windows into ranges of (w1, w2) of about equal size. A range then gathers its
slice of every spill and needs nothing else: no n-gram above a unigram lies in two ranges.
A pair that is too frequent for one range goes to `splitting`.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from pathlib import Path

import numpy as np

from charlm.ngram.grams import Rows
from charlm.ngram.keys import DOCUMENT, GROUP, Layout
from charlm.ngram.ranges import Range, cut_evenly
from charlm.ngram.spills import Slice, gather, write_spill
from charlm.ngram.splitting import Splitter
from charlm.ngram.windows import BLOCK, Stream, Windows, count_windows, sort_windows
from charlm.runtime.stopping import stop_if_asked
from charlm.runtime.workers import Workers

STREAM_BYTES_PER_TOKEN = 24


@dataclass(frozen=True)
class Shards:
    """A corpus as the kernel reads it."""

    streams: Sequence[Callable[[], Stream]]
    tokens: int
    largest: int
    """The most tokens in one stream."""
    spelling_bytes: int = 0
    """The memory that a task takes for each word of a row, if it spells out long words."""


@dataclass(frozen=True)
class _Spill:
    whole: Slice
    heads: np.ndarray
    """Of every `step`-th row."""


@dataclass(frozen=True)
class _Bounds:
    number: int
    low: int
    high: int
    rows: int
    slices: list[Slice]
    """Where this range's windows may lie in each spill."""


def row_bytes(layout: Layout) -> int:
    """The memory that a task takes for each window, at its peak."""
    return 60 + 32 * layout.keys + 12 * layout.order + 60 * len(layout.extras)


def most_row_bytes(order: int) -> int:
    """With groups and documents, whatever the vocabulary."""
    return row_bytes(Layout(order, 31, ((GROUP, 31), (DOCUMENT, 31))))


def map_ranges[Result](
    shards: Shards,
    layout: Layout,
    task: Callable[[Range[Result]], Result],
    scratch: Path,
    workers: Workers,
) -> list[Result]:
    """Run a task on each range. The results come in the order of the ranges' parts."""
    fitting = fitting_rows(workers.share, row_bytes(layout) + shards.spelling_bytes * layout.order)
    size = min(fitting, ideal_range_rows(shards.tokens))
    step = max(1, size // (16 * len(shards.streams)), shards.tokens // 4_000_000)
    spill = partial(_spill, layout, fitting, step, scratch, workers.here())
    sorters = workers.at_most(shards.largest * STREAM_BYTES_PER_TOKEN)
    spilled = sorters.map("Sorting", spill, list(enumerate(shards.streams)))
    ranges = list(_ranges(list(chain(*spilled)), step, size, workers.threads))
    counted = workers.map("Counting", partial(_count, layout, task, size, fitting), ranges)
    return [result for results in counted for result in results]


def fitting_rows(share: int, row_bytes: int) -> int:
    return max(1, share // row_bytes)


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
        longest = int(np.bincount(docs, minlength=1).max())
        workers.require(longest * row_bytes(layout), "The longest document")
    spills = []
    for start, stop in pairwise(cuts.tolist()):
        stop_if_asked()
        windows = count_windows(stream, layout, start, stop)
        if DOCUMENT in stream.extras:
            windows = _with_documents_resolved(windows, layout)
        whole = write_spill(scratch / f"{number}-{start}.windows", windows)
        spills.append(_Spill(whole, layout.heads(windows.keys[0][::step])))
    return spills


def _with_documents_resolved(windows: Windows, layout: Layout) -> Windows:
    """A document lies in one spill, so here is where its repeated n-grams can be told."""
    rows = Rows.unpacked(windows, layout)
    fields = dict(zip(layout.words, rows.words, strict=True)) | rows.extras
    fields[DOCUMENT] = rows.shared_within(DOCUMENT, layout.order)
    keys = [np.empty_like(key) for key in windows.keys]
    for first in range(0, len(windows.counts), BLOCK):
        block = slice(first, first + BLOCK)
        columns = {name: column[block].astype(np.int64) for name, column in fields.items()}
        layout.pack(columns, [key[block] for key in keys])
    return Windows(keys, windows.counts)


def _ranges(spills: list[_Spill], step: int, size: int, threads: int) -> Iterator[_Bounds]:
    heads, notes = np.unique(np.concatenate([spill.heads for spill in spills]), return_counts=True)
    rows = int(notes.sum()) * step
    if rows > size:
        # As many ranges for each thread, so that none is left working alone.
        size = math.ceil(rows / threads / math.ceil(rows / threads / size))
    bounds = cut_evenly(heads, notes * step, size)
    found = np.array([np.searchsorted(spill.heads, bounds) for spill in spills])
    for number, (low, high) in enumerate(pairwise(bounds.tolist())):
        noted = found[:, number : number + 2].tolist()
        slices = [
            spill.whole.part(max(0, start - 1) * step, min(spill.whole.rows, stop * step))
            for spill, (start, stop) in zip(spills, noted, strict=True)
        ]
        yield _Bounds(number, low, high, sum(stop - start for start, stop in noted) * step, slices)


def _count[Result](
    layout: Layout,
    task: Callable[[Range[Result]], Result],
    size: int,
    fitting: int,
    bounds: _Bounds,
) -> list[Result]:
    if bounds.high == bounds.low + 1 and bounds.rows > fitting:
        return Splitter(layout, task, bounds.number, size).count(bounds.low, bounds.slices)
    windows = sort_windows(gather(bounds.slices, layout, bounds.low, bounds.high), layout)
    rows = Rows.unpacked(windows, layout)
    del windows
    return [task(Range((bounds.number, 0), rows, range(1, layout.order + 1)))]
