"""The tables that the name flows publish."""

import polars as pl

from charlm.store.schema import Column, Table

_SOURCE = Column("source", pl.String, "The file that the name came from", repeats=True)
_ROW = Column("row", pl.Int64, "Its line or row there, from 1", ascending=True)
_SPLIT = Column("split", pl.String, "`train` or `validation`", repeats=True)
_LENGTH = Column("length", pl.Int64, "Characters in the name", repeats=True)
_LOG10_PROB = Column(
    "log10_prob", pl.Float64, "Of the name and its end, under the model at temperature 1"
)
_WINDOW = "with `--architecture window`"
_GROUP = Column("group", pl.String, "Its value of that column", only="with `--by`", repeats=True)

LIST = Table(
    "names",
    "The different accepted names, in input order; with `--by`, those of each group",
    _GROUP,
    Column("name", pl.String, "As the list first spells it"),
    Column("count", pl.Int64, "How often the list holds it, in any case", repeats=True),
    Column(
        "weight",
        pl.Int64,
        "How many times it counts in training",
        only="with `--frequency`",
        repeats=True,
    ),
    _SPLIT,
)
REJECTED = Table(
    "rejected",
    "The names that were dropped",
    _SOURCE,
    _ROW,
    Column("name", pl.String, "As the list spells it"),
    Column("reason", pl.String, "Why it was dropped", repeats=True),
)
SEQUENCES = Table(
    "sequences",
    "What the network learns from: a row for each different name, or for each window in a name",
    Column("name", pl.String, "The name in lower case"),
    Column(
        "ids",
        pl.List(pl.Int32),
        "Its characters, or the window's, numbered from 4 in code point order; 2 is the end",
    ),
    Column("length", pl.Int64, "The name's length so far", only=_WINDOW, repeats=True),
    Column("next", pl.Int32, "The id that follows the window", only=_WINDOW, repeats=True),
    _SPLIT,
)
HISTORY = Table(
    "history",
    "One row for each epoch of training",
    Column("epoch", pl.Int64, "From 1"),
    Column("loss", pl.Float64, "The network's cross-entropy in training, with dropout"),
    Column("validation_loss", pl.Float64, "The model's nats a character on validation names"),
    Column("samples", pl.List(pl.String), "A few plain draws from the model at that point"),
)
KNOWN = Table("known", "The names that the model was trained on", *LIST.columns)
GENERATED = Table(
    "names",
    "The generated names, in the order of drawing, group by group",
    Column("name", pl.String, "Capitalised as the list capitalises"),
    Column("group", pl.String, "Whose style it has", only="with `--by`", repeats=True),
    _LENGTH,
    _LOG10_PROB,
)
SCORES = Table(
    "scores",
    "One row for each name, in input order. A name that the model cannot spell has null scores. "
    "A model with groups adds `group`",
    _SOURCE,
    _ROW,
    Column("name", pl.String, "As the input spells it"),
    _LENGTH,
    _LOG10_PROB,
    Column("nats_per_char", pl.Float64, "Lower is more typical; the end counts as a character"),
)
