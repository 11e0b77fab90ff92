"""A shard: the tokens of consecutive pieces, numbered by a vocabulary of its own.

It depends on no other shard, so a later run can take it over whole or piece by piece.
"""

import json
import os
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
import pyarrow as pa

from charlm.arrays import files as array_files
from charlm.arrays.ragged import offsets_of
from charlm.arrays.words import merge_words
from charlm.storage import storage_of
from charlm.text.segments import Segments, tokenize
from charlm.text.tokenizers import Tokenizer
from charlm.tokens.pieces import Load, rows_of


@dataclass(frozen=True, slots=True)
class PieceFacts:
    """What a shard holds of one piece."""

    file: str
    number: int
    last: bool
    columns: list[str]
    documents: int
    segments: int
    tokens: int
    dropped: dict[str, int]
    size: int = 0
    """The piece's bytes, carried columns included. Format 1 does not record it."""


@dataclass(frozen=True)
class StoredShard:
    path: Path
    entries: list[PieceFacts]
    schema: pl.Schema
    """Of its documents."""

    @classmethod
    def open(cls, path: Path) -> Self:
        (entries,) = array_files.load(path, "entries")
        facts = [PieceFacts(*row) for row in json.loads(entries[0].as_py())]
        return cls(path, facts, array_files.load_frame(path, "schema").schema)

    @classmethod
    def salvage(cls, path: Path) -> Self | None:
        """Nothing for a shard that a crash has damaged."""
        try:
            return cls.open(path)
        except (FileNotFoundError, ValueError, TypeError, KeyError):
            return None


@dataclass(frozen=True)
class Shard:
    entries: list[PieceFacts]
    documents: pl.DataFrame
    segments: Segments

    @classmethod
    def tokenized(cls, load: Load, tokenizer: Tokenizer) -> Self:
        rows = rows_of(load)
        segments, markers = tokenize(rows["text"], tokenizer)
        first_docs = offsets_of(np.array([piece.batch.rows.height for piece in load]))
        first_segments = np.searchsorted(segments.docs, first_docs)
        counts = zip(
            np.diff(first_docs).tolist(),
            np.diff(first_segments).tolist(),
            np.diff(offsets_of(segments.lengths)[first_segments]).tolist(),
            np.diff(offsets_of(markers)[first_docs]).tolist(),
            strict=True,
        )
        entries = []
        for piece, (docs, spans, tokens, dropped_markers) in zip(load, counts, strict=True):
            columns = [name for name in piece.batch.rows.columns if name != "text"]
            dropped = piece.batch.dropped | {"dropped_markers": dropped_markers}
            place = piece.file, piece.number, piece.last
            entries.append(PieceFacts(*place, columns, docs, spans, tokens, dropped, piece.size))
        return cls(entries, rows.drop("text"), segments)

    @classmethod
    def load(cls, path: Path) -> Self:
        words, *numbers = array_files.load(path, "words", "ids", "lengths", "docs")
        segments = Segments(words, *(array.to_numpy() for array in numbers))
        documents = array_files.load_frame(path, "documents")
        return cls(StoredShard.open(path).entries, documents, segments)

    def save(self, folder: Path) -> StoredShard:
        path, segments = folder / f"{os.urandom(8).hex()}.arrow", self.segments
        entries = list(map(attrgetter(*PieceFacts.__slots__), self.entries))
        content = {
            "entries": pa.array([json.dumps(entries)]),
            "schema": self.documents.clear(),
            "documents": self.documents,
            "words": segments.words,
            "counts": np.bincount(segments.ids, minlength=len(segments.words)),
            "ids": segments.ids,
            "lengths": segments.lengths,
            "docs": segments.docs,
        }
        storage_of(path).write_whole(path, array_files.as_bytes(content))
        return StoredShard(path, self.entries, self.documents.schema)

    def cut(self, start: int, stop: int) -> "Shard":
        """The pieces from `start` to `stop`, with just the words and columns that they use."""
        entries, old = self.entries[start:stop], self.segments

        def span(size: str) -> slice:
            before = sum(getattr(entry, size) for entry in self.entries[:start])
            return slice(before, before + sum(getattr(entry, size) for entry in entries))

        docs, segments = span("documents"), span("segments")
        columns = dict.fromkeys(name for entry in entries for name in entry.columns)
        ids = pa.array(old.ids[span("tokens")]).dictionary_encode()
        words, own_docs = old.words.take(ids.dictionary), old.docs[segments] - docs.start
        part = Segments(words, ids.indices.to_numpy(), old.lengths[segments], own_docs)
        return Shard(entries, pl.DataFrame([self.documents[name][docs] for name in columns]), part)

    @classmethod
    def joined(cls, shards: list["Shard"]) -> Self:
        parts = [shard.segments for shard in shards]
        words, renumbered = merge_words([part.words for part in parts])
        first_docs = np.cumsum([0, *(shard.documents.height for shard in shards)]).tolist()
        return cls(
            [entry for shard in shards for entry in shard.entries],
            pl.concat([shard.documents for shard in shards], how="diagonal_relaxed", rechunk=True),
            Segments(
                words,
                np.concatenate([renumbered[n][part.ids] for n, part in enumerate(parts)]),
                np.concatenate([part.lengths for part in parts]),
                np.concatenate([part.docs + first_docs[n] for n, part in enumerate(parts)]),
            ),
        )
