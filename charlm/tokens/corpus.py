"""A corpus in shards, with its documents numbered: where every job that reads one begins."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from charlm.errors import InputError
from charlm.runtime.workers import Workers
from charlm.sources import Source
from charlm.sources.batch import REASONS, total_dropped
from charlm.store import novelty
from charlm.store.draft import Draft
from charlm.store.manifest import Metrics
from charlm.tokens.confirming import confirm
from charlm.tokens.options import Reading
from charlm.tokens.pieces import file_keys
from charlm.tokens.shard import PieceFacts, Shard, StoredShard
from charlm.tokens.sharding import EarlierWork, Sharder, shards_of
from charlm.tokens.stored import shard_file


@dataclass(frozen=True)
class Part:
    """All that a task needs to know of one shard."""

    path: Path
    number: int
    first_doc: int
    stop_doc: int
    schema: pl.Schema
    """Of all shards' documents."""

    @property
    def docs(self) -> slice:
        return slice(self.first_doc, self.stop_doc)

    def load(self) -> Shard:
        """Its documents get their numbers, and the columns that only other shards have."""
        shard = Shard.load(self.path)
        documents = pl.concat([self.schema.to_frame(), shard.documents], how="diagonal_relaxed")
        numbers = pl.int_range(self.first_doc, self.stop_doc)
        return replace(shard, documents=documents.with_columns(doc=numbers))

    def keep_in(self, draft: Draft) -> None:
        """For the next job to draw on."""
        draft.adopt(shard_file(self.number), self.path)


@dataclass(frozen=True)
class ShardedCorpus:
    source: Source
    shards: list[StoredShard]
    schema: pl.Schema
    files_read: int
    documents_by_file: list[int]

    @classmethod
    def of(
        cls,
        source: Source,
        reading: Reading,
        sharder: Sharder,
        earlier: EarlierWork,
        workers: Workers,
        draft: Draft,
    ) -> Self:
        shards, files_read = shards_of(source, reading, sharder, earlier, workers)
        documents = dict.fromkeys(file_keys(source.files, reading), 0)
        for entry in (entry for shard in shards for entry in shard.entries):
            documents[entry.file] += entry.documents
        schema, counts = _widest_schema([own.schema for own in shards]), list(documents.values())
        confirm(source, reading.options, schema, sum(counts), reserved=reading.reserved)
        if reading.purpose and not any(counts):
            raise InputError(f"{source.address} holds no documents.")
        novelty.record(draft, source, counts)
        return cls(source, shards, schema, files_read, counts)

    @property
    def entries(self) -> list[PieceFacts]:
        return [entry for shard in self.shards for entry in shard.entries]

    @property
    def documents(self) -> int:
        return sum(self.documents_by_file)

    def firsts(self, size: str) -> list[int]:
        """[shards + 1] How many `documents`, `segments` or `tokens` come before each shard."""
        sizes = (sum(getattr(entry, size) for entry in shard.entries) for shard in self.shards)
        return np.cumsum([0, *sizes]).tolist()

    def parts(self) -> list[Part]:
        firsts, shards = self.firsts("documents"), enumerate(self.shards)
        return [Part(own.path, n, firsts[n], firsts[n + 1], self.schema) for n, own in shards]

    def metrics(self, own: Metrics) -> Metrics:
        """A job's own, between those of any job that reads a corpus."""
        notes = [self.source.dropped, *(entry.dropped for entry in self.entries)]
        counts = {"documents": self.documents, "new_documents": None}
        return counts | own | total_dropped(notes, REASONS)


def _widest_schema(schemas: list[pl.Schema]) -> pl.Schema:
    """Every column that any part has, in a type that holds all its values."""
    different = {tuple(schema.items()): schema for schema in schemas}.values()
    return pl.concat([schema.to_frame() for schema in different], how="diagonal_relaxed").schema
