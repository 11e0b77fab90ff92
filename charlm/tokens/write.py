"""Shards -> a `tokens` run."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import call
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from charlm.arrays.ranking import largest
from charlm.errors import InputError
from charlm.runtime.workers import Workers
from charlm.sources import Source
from charlm.sources.batch import REASONS, total_dropped
from charlm.store import novelty
from charlm.store.draft import Draft, Outcome
from charlm.store.run import Json
from charlm.text.tokenizers import wordlike
from charlm.tokens.confirming import confirm
from charlm.tokens.documents import common_schema, numbered
from charlm.tokens.options import Reading
from charlm.tokens.pieces import beside_files, file_keys
from charlm.tokens.shard import Shard
from charlm.tokens.sharding import shards_of
from charlm.tokens.stored import LAYOUT, kept_in, shard_file
from charlm.tokens.tables import DOCUMENTS, SEGMENTS
from charlm.tokens.vocabulary import write_vocabulary

SHOWN = 10


def write_tokens(
    source: Source,
    reading: Reading,
    earlier: list[Path],
    folder: Path,
    workers: Workers,
    draft: Draft,
) -> Outcome:
    """Tokenize a corpus into `folder`, drawing on `earlier` shards, and write the run."""
    workers = beside_files(workers, len(source.files))
    workers = workers.beside(reading.tokenizer.memory, "The tokenizer")
    reading = replace(reading, tokenizer=kept_in(draft, reading.tokenizer))
    shards, files_read = shards_of(source, reading, earlier, folder, workers)
    layout = {
        size: np.cumsum([0, *(sum(getattr(e, size) for e in s.entries) for s in shards)]).tolist()
        for size in ("documents", "segments", "tokens")
    }
    schema = common_schema([shard.schema for shard in shards])
    confirm(source, reading.options, schema, layout["documents"][-1])
    if not layout["tokens"][-1]:
        raise InputError(
            f"{source.address} holds no tokens under --tokenizer {reading.tokenizer.name}."
        )
    draft.put(LAYOUT, json.dumps(layout).encode())
    entries = [entry for shard in shards for entry in shard.entries]
    pieces = ((entry.file, entry.documents) for entry in entries)
    novelty.record(draft, source, file_keys(source.files, reading), pieces)

    paths = [shard.path for shard in shards]
    tasks: list[Callable[[], Any]] = [partial(_write_vocabulary, paths, draft, workers.here())]
    for number, shard in enumerate(shards):
        first_doc = layout["documents"][number]
        tasks.append(partial(_write_shard, shard.path, number, first_doc, schema, draft))
    (words, frequent), *_ = workers.map("Writing tokens", call, tasks)

    metrics = {
        "documents": layout["documents"][-1],
        "new_documents": None,
        "segments": layout["segments"][-1],
        "tokens": layout["tokens"][-1],
        "vocabulary": words,
        "files": len(source.files),
        "tokenized_files": files_read,
    }
    dropped = total_dropped([source.dropped, *(entry.dropped for entry in entries)], REASONS)
    return Outcome(metrics | dropped, frequent)


def _write_vocabulary(
    shards: list[Path], draft: Draft, workers: Workers
) -> tuple[int, list[dict[str, Json]]]:
    words, frequent = 0, []
    for part in write_vocabulary(shards, draft, workers):
        top = part[largest(part["count"].to_numpy(), 1000)]
        frequent += top.filter(wordlike(top["token"])).head(SHOWN).to_dicts()
        words += part.height
        del part, top  # The next part needs the room.
    return words, sorted(frequent, key=lambda row: -row["count"])[:SHOWN]


def _write_shard(path: Path, number: int, first_doc: int, schema: pl.Schema, draft: Draft) -> None:
    draft.adopt(shard_file(number), path)
    shard = Shard.load(path)
    draft.write(DOCUMENTS.carrying(schema), numbered(shard.documents, first_doc, schema), number)
    docs = shard.segments.docs.astype(np.int64) + first_doc
    draft.write(SEGMENTS, {"doc": docs, "tokens": shard.segments.token_lists()}, number)
