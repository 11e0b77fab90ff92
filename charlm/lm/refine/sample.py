"""The text that a model is tuned to. It must be new to every model, or that one would win."""

import numpy as np
import polars as pl

from charlm.errors import InputError
from charlm.lm.estimate.holdout import held_by_hash
from charlm.runtime.workers import Workers
from charlm.sources import Source, TextOptions
from charlm.store import novelty
from charlm.store.run import Run
from charlm.text.segments import Segments, tokenize
from charlm.tokens.options import Reading
from charlm.tokens.pieces import Load, map_loads, rows_of
from charlm.tokens.sharding import EXPANSION

MOST_BYTES = 8 << 20
"""Far more than the few dozen figures that are fitted need."""


def unseen_part(
    source: Source, options: TextOptions, models: list[Run]
) -> tuple[TextOptions, float]:
    """How to read it, and what share. Of a model's own corpus, that is its `--holdout`."""
    share = 1.0
    origins = [origin for model in models for origin in _origins(model)]
    for model in [model for model in origins if _has_seen(model, source, options)]:
        given = model.manifest.parameters
        if not given.get("holdout") or given["holdout_by"] != "hash":
            raise InputError(
                f"--tune: {model.manifest.dataset} was estimated from this very text. Give other "
                "text, or estimate it with --holdout 0.1: --tune then takes the part set aside."
            )
        # The same documents are set aside only if they are read as they were then.
        as_then = {name: given[name] for name in TextOptions.model_fields if name in given}
        options, share = TextOptions.parse(**as_then), min(share, given["holdout"])
    return options, share


def _origins(model: Run) -> list[Run]:
    """The estimated models that it was made from; itself if its store lacks any of them."""
    root = model.path.parent.parent.parent.parent  # ROOT/model/DATASET/runs/RUN
    made_from = (own for own in model.manifest.inputs if own["role"].startswith("model"))
    parts = [Run.salvage(root / own["address"]) for own in made_from]
    if not parts or None in parts:
        return [model]
    return [origin for part in filter(None, parts) for origin in _origins(part)]


def _has_seen(model: Run, source: Source, options: TextOptions) -> bool:
    """Other rows, or another column or sheet, are other text."""
    given = model.manifest.parameters
    chosen = options.model_dump(include={"where", "column", "sheet"}, exclude_defaults=True)
    is_elsewhere = any(given.get(name) and given[name] != own for name, own in chosen.items())
    return novelty.has_read_any(model, source) and not is_elsewhere


def sample_of(source: Source, reading: Reading, share: float, workers: Workers) -> Segments:
    """Of the documents that a `--holdout` of this share sets aside."""
    sizes: list[int] = []

    def texts_of(load: Load) -> pl.Series:
        texts = rows_of(load)["text"]
        if share < 1:
            own, _ = tokenize(texts, reading.tokenizer)
            texts = texts.gather(np.unique(own.docs[held_by_hash(own, share)]))
        sizes.append(int(texts.str.len_bytes().sum()))
        if sum(sizes) > MOST_BYTES:
            raise InputError(
                f"--tune: {source.address} is past the limit of {MOST_BYTES >> 20} MiB of text. "
                "Ten thousand words are enough: give a part of it, or a smaller --holdout."
            )
        return texts

    files = list(source.files)
    parts = map_loads("Reading the sample", texts_of, files, reading, workers.here(), EXPANSION)
    segments, _ = tokenize(pl.concat(parts), reading.tokenizer)
    if not len(segments.ids):
        raise InputError(f"--tune: {source.address} holds no tokens.")
    return segments
