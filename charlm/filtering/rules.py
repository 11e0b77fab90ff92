"""Why a document is dropped. The first reason that applies is its verdict."""

from typing import Literal

import numpy as np
import polars as pl

Rule = Literal["short", "unknown_words", "word_order", "repetition", "not_prose", "duplicate"]

REASONS = {
    "not_prose": "Numbers, code, addresses or a list of short lines",
    "short": "Too few words",
    "unknown_words": "Too many words that the model lacks",
    "repetition": "Says the same again and again",
    "word_order": "Reads hardly better forwards than backwards",
    "overlap": "Shares a passage with the reference",
    "require": "Fails a condition of --require",
    "duplicate": "The same text as an earlier document",
    "not_best": "Outside the share that --best keeps",
}
KEPT = 0
CODES = {reason: code for code, reason in enumerate(REASONS, start=KEPT + 1)}

_LINES = pl.col("words") / pl.col("words_per_line")
FAILS = {
    "not_prose": (pl.col("letter_share") < 0.75)
    | (pl.col("markup_share") > 0.04)
    | (pl.col("blob_share") > 0.2)
    | ((pl.col("words_per_line") < 5) & (_LINES > 3)),
    "short": pl.col("words") < 20,
    "unknown_words": pl.col("unknown_share") > 0.4,
    "repetition": pl.col("repeated_share") > 0.3,
    "word_order": (pl.col("order_gain") < 0.3) | (pl.col("fluency") < -0.15),
    "overlap": pl.col("overlap") > 0,
}
"""The rules that look at one document's signals alone."""


def first_failed(signals: pl.DataFrame, rules: list[str]) -> np.ndarray:
    """Each document's code."""
    failed = (pl.when(FAILS[rule]).then(CODES[rule]) for rule in rules)
    codes = pl.coalesce(*failed, pl.repeat(KEPT, pl.len())).cast(pl.UInt8)
    return signals.select(codes).to_series().to_numpy(writable=True)
