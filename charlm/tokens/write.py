"""Shards -> a `tokens` run."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from operator import call
from pathlib import Path
from typing import Any

import numpy as np

from charlm.arrays.ranking import largest
from charlm.errors import InputError
from charlm.runtime.workers import Workers
from charlm.sources import Source
from charlm.store.draft import Draft, Outcome
from charlm.store.manifest import Json
from charlm.text.tokenizers import wordlike
from charlm.tokens.corpus import Part, ShardedCorpus
from charlm.tokens.options import Reading
from charlm.tokens.pieces import beside_files
from charlm.tokens.shard import Shard
from charlm.tokens.sharding import EXPANSION, EarlierWork, Sharder
from charlm.tokens.stored import LAYOUT, kept_in
from charlm.tokens.tables import DOCUMENTS, SEGMENTS
from charlm.tokens.vocabulary import write_vocabulary

SHOWN = 10


def write_tokens(
    source: Source, reading: Reading, earlier: EarlierWork, workers: Workers, draft: Draft
) -> Outcome:
    workers = beside_files(workers, len(source.files))
    workers = workers.beside(reading.tokenizer.memory, "The tokenizer")
    reading = replace(reading, tokenizer=kept_in(draft, reading.tokenizer))
    tokenize = partial(Shard.tokenized, tokenizer=reading.tokenizer)
    sharder = Sharder("Tokenizing", tokenize, EXPANSION)
    corpus = ShardedCorpus.of(source, reading, sharder, earlier, workers, draft)
    layout = {size: corpus.firsts(size) for size in ("documents", "segments", "tokens")}
    if not layout["tokens"][-1]:
        raise InputError(
            f"{source.address} holds no tokens under --tokenizer {reading.tokenizer.name}."
        )
    draft.put(LAYOUT, json.dumps(layout).encode())

    parts = corpus.parts()
    vocabulary = partial(_write_vocabulary, [part.path for part in parts], draft, workers.here())
    tasks: list[Callable[[], Any]] = [vocabulary, *(partial(_write, draft, own) for own in parts)]
    (words, frequent), *_ = workers.map("Writing tokens", call, tasks)

    metrics = {
        "segments": layout["segments"][-1],
        "tokens": layout["tokens"][-1],
        "vocabulary": words,
        "files": len(source.files),
        "tokenized_files": corpus.files_read,
    }
    return Outcome(corpus.metrics(metrics), frequent)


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


def _write(draft: Draft, part: Part) -> None:
    part.keep_in(draft)
    shard = part.load()
    draft.write(DOCUMENTS.carrying(part.schema), shard.documents, part.number)
    docs = shard.segments.docs.astype(np.int64) + part.first_doc
    draft.write(SEGMENTS, {"doc": docs, "tokens": shard.segments.token_lists()}, part.number)
