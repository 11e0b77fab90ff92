"""`typography.json` in a model's run: what generating needs to write as the corpus does."""

import json
from dataclasses import asdict, replace
from pathlib import Path

import polars as pl

from charlm.sources import Source
from charlm.store.draft import Draft
from charlm.store.run import Run, damaged
from charlm.text.joining import USUAL, Typography
from charlm.text.typography import SAMPLE_CHARACTERS, typography_of
from charlm.tokens.options import Reading
from charlm.tokens.pieces import batches_of

FILE = "typography.json"
MOST_FILES = 50


def learn(source: Source, reading: Reading) -> Typography:
    """From the corpus's beginning."""
    parts, room = [], SAMPLE_CHARACTERS
    for batch in (own for file in source.files[:MOST_FILES] for own in batches_of(file, reading)):
        texts = batch.rows["text"].drop_nulls().str.head(room)
        lengths = texts.str.len_chars().cast(pl.Int64) + 1
        parts.append(texts.filter(lengths.cum_sum() - lengths < room))
        if (room := room - int(lengths.sum())) <= 0:
            break
    return typography_of(pl.concat(parts), reading.tokenizer)


def keep(typography: Typography, vocabulary: pl.Series, draft: Draft) -> None:
    """It must name no word that the model leaves out."""
    known = vocabulary.filter(vocabulary.is_in(list(typography.capitals)))
    typography = replace(typography, capitals={word: typography.capitals[word] for word in known})
    draft.put(FILE, json.dumps(asdict(typography), ensure_ascii=False).encode())


def inherit(model: Run, draft: Draft) -> None:
    if FILE in model.manifest.files:
        draft.adopt(FILE, model.path / FILE)


def stored_in(run: Path) -> Typography:
    try:
        return Typography(**json.loads((run / FILE).read_bytes()))
    except FileNotFoundError:
        return USUAL
    except ValueError, TypeError:
        raise damaged(run / FILE) from None
