"""The shards' own vocabularies -> one for the corpus, in byte order, so sorting ids sorts words.

All words are merged in one pass over the shards if they fit in memory. Otherwise they are cut into
spans of the byte order, and each span takes a pass and becomes a file of the table.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa

from charlm.arrays import files as array_files
from charlm.arrays.words import byte_order, merge_words
from charlm.runtime.memory import MB
from charlm.runtime.stopping import stop_if_asked
from charlm.runtime.workers import Workers
from charlm.store.draft import Draft
from charlm.tokens.tables import VOCABULARY

MERGING_BYTES_PER_WORD = 150
"""Mostly Arrow's hash table, just after it has grown fourfold."""
MERGING_COPIES = 4
"""Of the words' own bytes."""
FEWEST_MERGED = 300_000
MOST_SPANS = 32
SAMPLED_WORDS = 2000
WRITING_BYTES = 250 * MB

Span = tuple[str | None, str | None]
"""Its first word, and the word that it stops before. None is no bound."""


def places_file(shard: int) -> str:
    """Holds the place of each of a shard's words in the corpus's vocabulary."""
    return f"places/{shard:06d}.arrow"


def write_vocabulary(shards: list[Path], draft: Draft, workers: Workers) -> Iterator[pl.DataFrame]:
    """Write the `vocabulary` table and each shard's places in it. Yields the table's parts."""
    # Other threads write tables meanwhile.
    room = workers.free - (workers.threads - 1) * min(workers.share, WRITING_BYTES)
    merger = _Merger(shards, draft.scratch, room)
    spans: list[Span] = [(None, None)]
    part = first_place = 0
    while spans:
        span = spans.pop()
        merged = merger.merge(span, part, first_place)
        if isinstance(merged, list):
            spans += reversed(merged)
            continue
        draft.write(VOCABULARY, merged, part)
        yield merged
        part, first_place = part + 1, first_place + merged.height
        del merged
    for number in range(len(shards)):
        places = merger.places(number, part)
        draft.put(places_file(number), array_files.as_bytes({"places": places}))


@dataclass(frozen=True)
class _OwnWords:
    """A shard's words in a span."""

    words: pa.Array
    counts: np.ndarray
    rows: np.ndarray
    """Where they stand among all of the shard's words; empty if the span has no bounds."""

    @classmethod
    def within(cls, span: Span, shard: Path) -> _OwnWords:
        words, counts = array_files.load(shard, "words", "counts")
        if span == (None, None):
            return cls(words, counts.to_numpy(), np.zeros(0, np.int64))
        first, stop = span
        spelt = pl.Series(words)
        inside = spelt >= (first or "")
        rows = np.flatnonzero(inside & (spelt < stop) if stop else inside)
        return cls(words.take(rows), counts.to_numpy()[rows], rows)


@dataclass(frozen=True)
class _Merger:
    shards: list[Path]
    scratch: Path
    room: int

    def merge(self, span: Span, part: int, first_place: int) -> pl.DataFrame | list[Span]:
        """A span's `token` and `count`, sorted; or, if they do not fit, narrower spans."""
        words, counts = pa.array([], pa.large_string()), np.zeros(0, np.int64)
        waiting: dict[int, _OwnWords] = {}
        for number, shard in enumerate(self.shards):
            stop_if_asked()
            own, new = _OwnWords.within(span, shard), [each.words for each in waiting.values()]
            # Merging hashes the known words again, so it waits for as many new ones.
            is_due = sum(map(len, new)) >= max(len(words), FEWEST_MERGED)
            if is_due or _merging_bytes([words, *new, own.words]) > self.room:
                del new
                words, counts = self._absorb(words, counts, waiting, part)
                # With little room left, every further shard would need a merge of its own.
                if _merging_bytes([words]) * 1.2 + _merging_bytes([own.words]) > self.room:
                    share_read = (number + 1) / len(self.shards)
                    if spans := _narrower(span, [words, own.words], share_read, self.room):
                        return spans
            waiting[number] = own
        words, counts = self._absorb(words, counts, waiting, part)

        order, ranks = byte_order(words)
        ranks += first_place
        for number in range(len(self.shards)):
            rows, unsorted = array_files.load_numbers(self._file(number, part), "rows", "unsorted")
            array_files.save(self._file(number, part), {"rows": rows, "places": ranks[unsorted]})
        return pl.DataFrame({"token": words.take(order), "count": counts[order]})

    def _absorb(
        self, words: pa.Array, counts: np.ndarray, waiting: dict[int, _OwnWords], part: int
    ) -> tuple[pa.Array, np.ndarray]:
        """Empty `waiting` into the words and counts so far, and note where its words went."""
        words, (_, *places) = merge_words([words, *(own.words for own in waiting.values())])
        counts = np.pad(counts, (0, len(words) - len(counts)))
        for shard, unsorted in zip(list(waiting), places, strict=True):
            own = waiting.pop(shard)
            counts[unsorted] += own.counts
            array_files.save(self._file(shard, part), {"rows": own.rows, "unsorted": unsorted})
        pa.default_memory_pool().release_unused()
        return words, counts

    def places(self, shard: int, parts: int) -> np.ndarray:
        files = (self._file(shard, part) for part in range(parts))
        found = [array_files.load_numbers(file, "rows", "places") for file in files]
        if parts == 1:
            return found[0][1]
        places = np.empty(sum(len(rows) for rows, _ in found), np.int32)
        for rows, own in found:
            places[rows] = own
        return places

    def _file(self, shard: int, part: int) -> Path:
        return self.scratch / f"{shard}-{part}.places"


def _merging_bytes(lists: list[pa.Array]) -> int:
    return sum(len(own) * MERGING_BYTES_PER_WORD + own.nbytes * MERGING_COPIES for own in lists)


def _narrower(span: Span, lists: list[pa.Array], share_read: float, room: int) -> list[Span]:
    """Enough spans if new words go on appearing as they have; none if it is all one word."""
    step = sum(map(len, lists)) // SAMPLED_WORDS + 1
    sample = sorted({word for own in lists for word in own[::step].to_pylist()})
    count = min(math.ceil(1.3 * _merging_bytes(lists) / share_read / room), MOST_SPANS, len(sample))
    cuts = [sample[n * len(sample) // count] for n in range(1, count)]
    return list(pairwise([span[0], *cuts, span[1]])) if cuts else []
