"""A corpus and a model -> a `scores` run, a load at a time."""

import os
from dataclasses import dataclass
from functools import partial
from operator import call
from pathlib import Path

import numpy as np
import polars as pl

from charlm.arrays import files as array_files
from charlm.errors import InputError
from charlm.lm.model.stored import StoredModel
from charlm.lm.options import ScoreExtras
from charlm.lm.score.buckets import Cut, buckets, find_cuts
from charlm.lm.score.documents import ScoredDocuments, Totals
from charlm.lm.tables import SCORES, TOKEN_SCORES
from charlm.runtime.workers import Workers
from charlm.sources import Source
from charlm.sources.batch import REASONS, total_dropped
from charlm.store import novelty
from charlm.store.draft import Draft, Outcome
from charlm.text.segments import tokenize
from charlm.tokens.confirming import confirm
from charlm.tokens.documents import common_schema, numbered
from charlm.tokens.options import Reading
from charlm.tokens.pieces import Load, beside_files, file_keys, map_loads, rows_of
from charlm.tokens.size import reading_bytes

EXPANSION = 43
"""The memory that scoring takes for each byte of text."""


@dataclass(frozen=True)
class _Part:
    """Scored documents that wait in a file for their numbers and buckets."""

    path: Path
    schema: pl.Schema
    pieces: list[tuple[str, int]]
    """The file and the number of documents of each."""
    scored: int
    totals: Totals
    dropped: dict[str, int]


def write_scores(
    model: StoredModel,
    source: Source,
    reading: Reading,
    extras: ScoreExtras,
    workers: Workers,
    draft: Draft,
) -> Outcome:
    workers = model.beside(beside_files(workers, len(source.files)))
    score = partial(_score, model, extras, draft.scratch)
    expansion = reading.tokenizer.memory_per_byte(EXPANSION)
    parts = map_loads("Scoring", score, list(source.files), reading, workers, expansion)
    first_docs = np.cumsum([0, *(sum(n for _, n in part.pieces) for part in parts)]).tolist()
    schema = common_schema([part.schema for part in parts])
    confirm(source, reading.options, schema, first_docs[-1])
    if not first_docs[-1]:
        raise InputError(f"{source.address} holds no documents.")

    scored = sum(part.scored for part in parts)
    (cuts,) = workers.map("Ranking", partial(_cuts, scored), [[part.path for part in parts]])
    write = partial(_write, model.figures, extras, schema, cuts, draft)
    tasks = [partial(write, part.path, n, first_docs[n]) for n, part in enumerate(parts)]
    workers.map("Writing scores", call, tasks)

    pieces = (piece for part in parts for piece in part.pieces)
    novelty.record(draft, source, file_keys(source.files, reading), pieces)
    metrics = {
        "documents": first_docs[-1],
        "new_documents": None,
        **Totals.of([part.totals for part in parts]).metrics(model.figures[1]),
        "empty_documents": first_docs[-1] - scored,
    }
    dropped = total_dropped([source.dropped, *(part.dropped for part in parts)], REASONS)
    return Outcome(metrics | dropped)


def scoring_bytes(model: StoredModel, source: Source, reading: Reading) -> int:
    """The memory that `write_scores` needs at the least. It reads the whole corpus to tell."""
    return model.size() + reading_bytes(source, reading, EXPANSION)


def _score(stored: StoredModel, extras: ScoreExtras, scratch: Path, load: Load) -> _Part:
    rows = rows_of(load)
    model = stored.shared()
    segments, markers = tokenize(rows["text"], model.tokenizer)
    scored = ScoredDocuments(model, segments, rows.height)
    rows = (rows if extras.with_text else rows.drop("text")).hstack(scored.by_document())
    perplexities = rows[stored.figures[1]]
    path = scratch / f"{os.urandom(8).hex()}.arrow"
    array_files.save(path, {"rows": rows, "values": perplexities.to_numpy()})
    if extras.per_token:
        array_files.save(path.with_suffix(".tokens"), scored.by_token())
    pieces = [(piece.file, piece.batch.rows.height) for piece in load]
    dropped = total_dropped(
        [*(p.batch.dropped for p in load), {"dropped_markers": int(markers.sum())}]
    )
    return _Part(path, rows.schema, pieces, perplexities.count(), scored.totals(), dropped)


def _cuts(scored: int, paths: list[Path]) -> list[Cut]:
    return find_cuts(lambda: (array_files.load_numbers(p, "values")[0] for p in paths), scored)


def _write(
    figures: tuple[str, str],
    extras: ScoreExtras,
    schema: pl.Schema,
    cuts: list[Cut],
    draft: Draft,
    path: Path,
    part: int,
    first_doc: int,
) -> None:
    rows = numbered(array_files.load_frame(path, "rows"), first_doc, schema)
    bucket = buckets(rows[figures[1]].to_numpy(), rows["doc"].to_numpy(), cuts)
    draft.write(SCORES.carrying(schema), rows.to_dict() | {"bucket": bucket}, part)
    if extras.per_token:
        names = ["doc", "position", "token", figures[0], "order", "oov"]
        tokens = dict(
            zip(names, array_files.load(path.with_suffix(".tokens"), *names), strict=True)
        )
        draft.write(TOKEN_SCORES, tokens | {"doc": tokens["doc"].to_numpy() + first_doc}, part)
