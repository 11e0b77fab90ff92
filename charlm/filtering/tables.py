"""The tables of a `filtered` run."""

import polars as pl

from charlm.lm.tables import SCORES
from charlm.store.schema import Column, Table

_NOT_HERE = ("text", "log10_score", "pseudo_perplexity", "bucket")

KEPT = Table(
    "kept",
    "One row for each kept record, in input order, with all its fields and no others. Plain text "
    "has just `text`.",
)
VERDICTS = Table(
    "verdicts",
    "One row for each document, in input order. A share is null where it would be of nothing.",
    *(column for column in SCORES.columns if column.name not in _NOT_HERE),
    Column("words", pl.Int64, "Tokens with a letter", repeats=True),
    Column(
        "unknown_share", pl.Float64, "Words that the model lacks or, if more, letters in no token"
    ),
    Column("order_gain", pl.Float64, "The log10 probability that a word loses when read backwards"),
    Column("repeated_share", pl.Float64, "Of the words, those that begin four that stood earlier"),
    Column("letter_share", pl.Float64, "Of the characters other than white space"),
    Column(
        "markup_share",
        pl.Float64,
        "Of those, the angle brackets, braces, `=`, bars and backslashes",
    ),
    Column("blob_share", pl.Float64, "Of those, the ones in runs of over 40 without a space"),
    Column("words_per_line", pl.Float64, "Blank lines do not count"),
    Column(
        "overlap",
        pl.Int64,
        "The longest run of words shared with the reference; 0 if under `--order`",
        only="with `--reference`",
        repeats=True,
    ),
    Column("reason", pl.String, "Why it was dropped; null if it is kept"),
)
