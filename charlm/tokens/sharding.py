"""A corpus -> its shards in input order, reading only the pieces that no earlier shard holds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from charlm.runtime.workers import Workers
from charlm.sources import Source
from charlm.tokens.options import Reading
from charlm.tokens.pieces import Load, file_keys, map_loads, packed
from charlm.tokens.shard import Shard, StoredShard

BYTES_PER_TOKEN = 150
USUAL_TOKEN_BYTES = 16
LARGEST_JOINED_TOKENS = 1_500_000
EXPANSION = 20
"""The memory that tokenizing takes for each byte of text: its copies, chunks and ids."""


@dataclass
class _Span:
    """Consecutive pieces of one shard."""

    shard: StoredShard
    start: int
    stop: int

    @property
    def is_whole(self) -> bool:
        return self.stop - self.start == len(self.shard.entries)

    @property
    def weight(self) -> int:
        """Its tokens or, where long words or carried columns outweigh those, as many more."""
        entries = self.shard.entries[self.start : self.stop]
        return sum(max(entry.tokens, entry.size // USUAL_TOKEN_BYTES) for entry in entries)


Whereabouts = dict[tuple[str, int], tuple[StoredShard, int]]


class EarlierWork(NamedTuple):
    shards: list[Path]
    """Those that a job may draw on."""
    folder: Path
    """Where it leaves its own, for the next job in case it dies."""


class Sharder(NamedTuple):
    """What makes a shard of a load."""

    title: str
    make: Callable[[Load], Shard]
    expansion: int
    """The memory that it takes for each byte of text."""


def shards_of(
    source: Source, reading: Reading, sharder: Sharder, earlier: EarlierWork, workers: Workers
) -> tuple[list[StoredShard], int]:
    """The shards, and the number of files that were read."""
    keys = file_keys(source.files, reading)
    shards = workers.map("Looking for earlier work", StoredShard.salvage, earlier.shards)
    found = _whereabouts([shard for shard in shards if shard])
    files = zip(keys, source.files, strict=True)
    unread = {key: file for key, file in files if not _pieces_of(key, found)}
    fresh = map_loads(
        sharder.title,
        partial(_make, sharder, earlier.folder),
        list(unread.values()),
        reading,
        workers,
        reading.tokenizer.memory_per_byte(sharder.expansion),
        done={piece for piece in found if piece[0] in unread},
    )
    found |= _whereabouts(fresh)
    spans = _spans([piece for key in keys for piece in _pieces_of(key, found)])
    limit = min(LARGEST_JOINED_TOKENS, workers.share // BYTES_PER_TOKEN)
    # Counting slows with each further shard. Figures about documents only make more files.
    packs = _packs(spans, limit // 8 if reading.purpose else limit)
    scraps = [pack for pack in packs if isinstance(pack, list)]
    joined = iter(workers.map("Joining shards", partial(_join, earlier.folder), scraps))
    return [next(joined) if isinstance(pack, list) else pack for pack in packs], len(unread)


def _packs(spans: list[_Span], limit: int) -> list[StoredShard | list[_Span]]:
    """Whole shards of a fair size stay as they are. The scraps between them are to be joined."""
    packs: list[StoredShard | list[_Span]] = []
    for stay, run in groupby(spans, lambda span: span.is_whole and span.weight > limit // 8):
        for pack in ([span] for span in run) if stay else packed(run, lambda s: s.weight, limit):
            packs.append(pack[0].shard if len(pack) == 1 and pack[0].is_whole else pack)
    return packs


def _make(sharder: Sharder, folder: Path, load: Load) -> StoredShard:
    return sharder.make(load).save(folder)


def _join(folder: Path, spans: list[_Span]) -> StoredShard:
    load = lru_cache(maxsize=2)(Shard.load)
    parts = [load(span.shard.path).cut(span.start, span.stop) for span in spans]
    return Shard.joined(parts).save(folder)


def _whereabouts(shards: list[StoredShard]) -> Whereabouts:
    return {
        (entry.file, entry.number): (shard, index)
        for shard in shards
        for index, entry in enumerate(shard.entries)
    }


def _pieces_of(file: str, found: Whereabouts) -> list[tuple[StoredShard, int]]:
    """Where each piece of a file lies; nothing unless all of them are there."""
    pieces: list[tuple[StoredShard, int]] = []
    while (file, len(pieces)) in found:
        shard, index = found[file, len(pieces)]
        pieces.append((shard, index))
        if shard.entries[index].last:
            return pieces
    return []


def _spans(found: list[tuple[StoredShard, int]]) -> list[_Span]:
    spans: list[_Span] = []
    for shard, index in found:
        if spans and spans[-1].shard is shard and spans[-1].stop == index:
            spans[-1].stop += 1
        else:
            spans.append(_Span(shard, index, index + 1))
    return spans
