"""A shard: the tokens of consecutive pieces, numbered by a vocabulary of its own.

It depends on no other shard, so a later run can take it over whole or piece by piece. A job that
scores or searches documents keeps its figures about them in shards too, mostly without the tokens.
"""

import json
import os
from dataclasses import dataclass, field, replace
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

_FIGURE = "figure:"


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
    sums: list[int] = field(default_factory=list)
    """Of figures that are not kept for each document."""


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
        except FileNotFoundError, ValueError, TypeError, KeyError:
            return None


def figure_in(shard: Path, name: str) -> pl.Series:
    """One column of a shard's figures, without reading the others."""
    return pl.Series(name, array_files.load(shard, _FIGURE + name)[0])


@dataclass(frozen=True)
class Shard:
    entries: list[PieceFacts]
    documents: pl.DataFrame
    segments: Segments
    figures: pl.DataFrame = field(default_factory=pl.DataFrame)
    """A row for each document, if any."""

    @classmethod
    def tokenized(cls, load: Load, tokenizer: Tokenizer, rows: pl.DataFrame | None = None) -> Self:
        rows = rows_of(load) if rows is None else rows
        segments, markers = tokenize(rows["text"], tokenizer)
        return cls._of(load, rows, segments, markers)

    @classmethod
    def without_text(cls, load: Load, rows: pl.DataFrame, figures: pl.DataFrame) -> Self:
        shard = cls._of(load, rows, Segments.of([], []), np.zeros(len(rows), int))
        return replace(shard, figures=figures)

    @classmethod
    def _of(cls, load: Load, rows: pl.DataFrame, segments: Segments, markers: np.ndarray) -> Self:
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

    def without_tokens(self) -> Self:
        entries = [replace(entry, segments=0, tokens=0) for entry in self.entries]
        return replace(self, entries=entries, segments=Segments.of([], []))

    @classmethod
    def load(cls, path: Path) -> Self:
        words, *numbers = array_files.load(path, "words", "ids", "lengths", "docs")
        segments = Segments(words, *(array.to_numpy() for array in numbers))
        documents = array_files.load_frame(path, "documents")
        names = [name for name in array_files.names_in(path) if name.startswith(_FIGURE)]
        arrays = zip(names, array_files.load(path, *names) if names else [], strict=True)
        figures = pl.DataFrame([pl.Series(n.removeprefix(_FIGURE), array) for n, array in arrays])
        return cls(StoredShard.open(path).entries, documents, segments, figures)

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
            **{_FIGURE + own.name: own.rechunk().to_arrow() for own in self.figures},
        }
        storage_of(path).write_whole(path, array_files.as_bytes(content))
        return StoredShard(path, self.entries, self.documents.schema)

    def cut(self, start: int, stop: int) -> Shard:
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
        documents = pl.DataFrame([self.documents[name][docs] for name in columns])
        return Shard(entries, documents, part, self.figures[docs])

    @classmethod
    def joined(cls, shards: list[Shard]) -> Self:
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
            pl.concat([shard.figures for shard in shards]),
        )
