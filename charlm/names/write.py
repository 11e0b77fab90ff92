"""What each name flow writes into its run."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from charlm.errors import InputError
from charlm.names import storage, tables
from charlm.names.lists.cleaning import clean, judge
from charlm.names.lists.reading import default_drop_chars, read_list
from charlm.names.lists.sequences import sequences_of
from charlm.names.model import NameModel
from charlm.names.options import DrawOptions, ScoreOptions, SequenceOptions, TrainOptions
from charlm.runtime.workers import Workers
from charlm.sources import Source
from charlm.sources.batch import REASONS, total_dropped
from charlm.store.draft import Draft, Outcome
from charlm.store.run import Run

PREVIEW_ROWS = 10


def write_sequences(source: Source, options: SequenceOptions, draft: Draft) -> Outcome:
    given = {"group": options.by, "frequency": options.frequency}
    labels = {label: column for label, column in given.items() if column}
    lists, dropped = [], []
    for part in source.parts or [source]:
        read = read_list(part, options, **labels)
        drop_chars = default_drop_chars(part) if options.drop_chars is None else options.drop_chars
        lists.append(judge(read.rows.select("source", "row", "name", *labels), drop_chars))
        dropped.append(read.dropped)
    rows = pl.concat(lists)
    cleaned = clean(rows, options.architecture, source.address)
    sequences = sequences_of(cleaned.names, options)
    draft.write(tables.LIST, cleaned.names)
    draft.write(tables.REJECTED, cleaned.rejected)
    draft.write(tables.SEQUENCES, sequences)
    metrics = {
        "names_read": rows.height,
        "names_accepted": rows.height - cleaned.rejected.height,
        "names": cleaned.names.height,
        "sequences": sequences.height,
    }
    metrics |= {"groups": cleaned.names["group"].n_unique()} if options.by else {}
    preview = cleaned.names.head(PREVIEW_ROWS)
    return Outcome(metrics | total_dropped(dropped, REASONS), preview.to_dicts())


def write_model(sequences: Run, options: TrainOptions, workers: Workers, draft: Draft) -> Outcome:
    from charlm.names.train.fitting import train

    trained = train(sequences.read("names"), sequences.read("sequences"), options)
    draft.write(tables.HISTORY, trained.history)
    storage.save(trained, draft)
    sampled = trained.model.first_groups(PREVIEW_ROWS)
    sample = DrawOptions.parse(count=PREVIEW_ROWS // len(sampled.styles), seed=options.seed)
    preview, _ = sampled.draw(sample, {}, workers)
    return Outcome(sequences.manifest.metrics | trained.metrics, preview.to_dicts())


def write_names(
    model: NameModel,
    options: DrawOptions,
    avoided: Mapping[str, pl.Series],
    workers: Workers,
    draft: Draft,
) -> Outcome:
    names, metrics = model.draw(options, avoided, workers)
    draft.write(tables.GENERATED, names)
    shown = names.lazy()
    if model.groups:
        each = max(1, 2 * PREVIEW_ROWS // len(model.groups))
        shown = shown.filter(pl.int_range(pl.len()).over("group") < each)
    return Outcome(metrics, shown.head(2 * PREVIEW_ROWS).collect().to_dicts())


def write_scores(
    run: Run, source: Source, options: ScoreOptions, workers: Workers, draft: Draft
) -> Outcome:
    model = storage.load(run)
    read = read_list(source, options, **({"group": options.by} if model.groups else {}))
    if read.rows.is_empty():
        raise InputError(f"{source.address} holds no names. Give one on each line, or a --column.")
    scores = model.score_rows(read.rows, bool(options.by), workers)
    draft.write(tables.SCORES.carrying(scores.schema), scores)
    scored = scores.drop_nulls("log10_prob")
    characters = (scored["length"].to_numpy() + 1).sum()
    nats = -scored["log10_prob"].to_numpy().sum() * np.log(10)
    metrics = {
        "names": scores.height,
        "unscored": scores.height - scored.height,
        "nats_per_char": float(nats / characters) if characters else None,
    }
    shown = ["name", *(["group"] if model.groups else []), "log10_prob", "nats_per_char"]
    preview = scores.select(shown).head(PREVIEW_ROWS)
    return Outcome(metrics | total_dropped([read.dropped], REASONS), preview.to_dicts())
