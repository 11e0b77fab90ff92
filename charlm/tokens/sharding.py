"""A corpus -> its shards in input order, tokenizing only the pieces that no earlier shard holds."""

from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

from charlm.runtime.workers import Workers
from charlm.sources import Source
from charlm.tokens.options import CorpusOptions
from charlm.tokens.pieces import Load, file_keys, map_loads, packed
from charlm.tokens.shard import Shard, StoredShard

BYTES_PER_TOKEN = 150
USUAL_TOKEN_BYTES = 16
LARGEST_JOINED_TOKENS = 1_500_000
# Memory for each byte of text: its copies, chunks and ids. Under `chars` every byte is a token.
EXPANSION = {"words": 20, "ascii": 20, "whitespace": 20, "chars": 60}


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


Places = dict[tuple[str, int], tuple[StoredShard, int]]


def shards_of(
    source: Source, options: CorpusOptions, earlier: list[Path], folder: Path, workers: Workers
) -> tuple[list[StoredShard], int]:
    """The shards, of which the new ones lie in `folder`, and the number of files that were read."""
    keys = file_keys(source.files, options)
    found = workers.map("Looking for earlier work", StoredShard.salvage, earlier)
    places = _places([shard for shard in found if shard])
    files = zip(keys, source.files, strict=True)
    unread = {key: file for key, file in files if not _pieces_of(key, places)}
    fresh = map_loads(
        "Tokenizing",
        partial(_tokenize, options, folder),
        list(unread.values()),
        options,
        workers,
        EXPANSION[options.tokenizer],
        done={piece for piece in places if piece[0] in unread},
    )
    places |= _places(fresh)
    spans = _spans([place for key in keys for place in _pieces_of(key, places)])
    # Whole shards of a fair size stand alone; scraps are joined.
    limit = min(LARGEST_JOINED_TOKENS, workers.share // BYTES_PER_TOKEN)
    packs = list(
        packed(
            spans, lambda s: limit + 1 if s.is_whole and s.weight > limit // 8 else s.weight, limit
        )
    )
    scraps = [pack for pack in packs if len(pack) > 1 or not pack[0].is_whole]
    joined = iter(workers.map("Joining shards", partial(_join, folder), scraps))
    shards = [p[0].shard if len(p) == 1 and p[0].is_whole else next(joined) for p in packs]
    return shards, len(unread)


def _tokenize(options: CorpusOptions, folder: Path, load: Load) -> StoredShard:
    return Shard.tokenized(load, options).save(folder)


def _join(folder: Path, spans: list[_Span]) -> StoredShard:
    load = lru_cache(maxsize=2)(Shard.load)
    parts = [load(span.shard.path).cut(span.start, span.stop) for span in spans]
    return Shard.joined(parts).save(folder)


def _places(shards: list[StoredShard]) -> Places:
    return {
        (entry.file, entry.number): (shard, index)
        for shard in shards
        for index, entry in enumerate(shard.entries)
    }


def _pieces_of(file: str, places: Places) -> list[tuple[StoredShard, int]]:
    """Where each piece of a file lies; nothing unless all of them are there."""
    found: list[tuple[StoredShard, int]] = []
    while place := places.get((file, len(found))):
        found.append(place)
        if place[0].entries[place[1]].last:
            return found
    return []


def _spans(places: list[tuple[StoredShard, int]]) -> list[_Span]:
    spans: list[_Span] = []
    for shard, index in places:
        if spans and spans[-1].shard is shard and spans[-1].stop == index:
            spans[-1].stop += 1
        else:
            spans.append(_Span(shard, index, index + 1))
    return spans
