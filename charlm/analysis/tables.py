"""The tables of `collocations` and `keyness` runs."""

import polars as pl

from charlm.ngram.tables import GROUP, word_columns
from charlm.store.schema import Column, Table

COLLOCATIONS = Table(
    "collocations",
    "One row for each pair of neighbouring words, sorted by the words.",
    (
        *word_columns(2),
        Column("count", pl.Int64, "How often the pair occurs", repeats=True),
        Column("pmi", pl.Float64, "Pointwise mutual information, in bits"),
        Column("log_likelihood", pl.Float64, "Dunning's G² against independence"),
        Column("log_dice", pl.Float64, "Rychlý's logDice; at most 14"),
    ),
)


def keyness(order: int) -> Table:
    return Table(
        "keyness",
        "One row for each n-gram, or for each n-gram and group, sorted by its tokens.",
        (
            GROUP,
            *word_columns(order),
            Column("count", pl.Int64, "In the corpus or the group", repeats=True),
            Column("reference_count", pl.Int64, "In the reference or the rest", repeats=True),
            Column("log_likelihood", pl.Float64, "Rayson and Garside's G²: the evidence"),
            Column(
                "log_ratio", pl.Float64, "Hardie's: the effect, in doublings; negative if rarer"
            ),
        ),
    )
