"""The tables of the runs about phrases."""

from dataclasses import replace

import polars as pl

from charlm.store.schema import Column, Table
from charlm.tokens.tables import DOCUMENTS

GROUP = Column("group", pl.String, "The value of `--by`", only="with `--by`", repeats=True)


def word_columns(order: int) -> list[Column]:
    text = "The n-gram's tokens, one in each column"
    return [
        Column(f"w{n}", pl.String, text, never_null=True, sorts=n == 1) for n in range(1, order + 1)
    ]


def ngrams(order: int) -> Table:
    return Table(
        f"ngrams_{order}",
        "One row for each n-gram, sorted by its tokens in byte order, then by group.",
        *word_columns(order),
        GROUP,
        Column("count", pl.Int64, "How often it occurs", never_null=True),
        Column(
            "documents",
            pl.Int64,
            "How many documents hold it",
            only="with `--document-frequency`",
            repeats=True,
        ),
        Column(
            "per_million", pl.Float64, "Of the group's tokens", only="with `--by`", repeats=True
        ),
    )


COLLOCATIONS = Table(
    "collocations",
    "One row for each pair of words, sorted by the words. With `--word`, that is `w1`.",
    *word_columns(2),
    GROUP,
    Column("count", pl.Int64, "How often the pair occurs", repeats=True),
    Column("pmi", pl.Float64, "Pointwise mutual information, in bits"),
    Column("log_likelihood", pl.Float64, "Dunning's G² against independence"),
    Column("log_dice", pl.Float64, "Rychlý's logDice; at most 14"),
)


def keyness(order: int) -> Table:
    return Table(
        "keyness",
        "One row for each n-gram, or for each n-gram and group, sorted by its tokens.",
        GROUP,
        *word_columns(order),
        Column("count", pl.Int64, "In the corpus or the group", repeats=True),
        Column("reference_count", pl.Int64, "In the reference or the rest", repeats=True),
        Column("log_likelihood", pl.Float64, "Rayson and Garside's G²: the evidence"),
        Column("log_ratio", pl.Float64, "Hardie's: the effect, in doublings; negative if rarer"),
        Column("documents", pl.Int64, "Of the corpus or the group, that hold it", repeats=True),
    )


OVERLAPS = Table(
    "overlaps",
    "One row for each pair of documents that share a passage, sorted by `doc` and `reference_doc`.",
    *DOCUMENTS.columns,
    Column("reference_doc", pl.Int64, "The reference's document, from 0"),
    Column("reference_source", pl.String, "Its file", repeats=True),
    Column("reference_row", pl.Int64, "Its line or row in that file"),
    Column("reference_id", pl.String, "Its `id`, as text", only="if it has one"),
    Column("tokens", pl.Int64, "The words in the longest run that they share", repeats=True),
    Column("text", pl.String, "That passage, as the corpus spells it"),
)

GROUPS = Table(
    "groups",
    "With `--by`: one row for each group, with its totals before any filter of n-grams.",
    Column("group", pl.String, "The value of `--by`"),
    Column("documents", pl.Int64, "Empty ones included"),
    Column("tokens", pl.Int64, "Punctuation included, if the tokenizer keeps it"),
)

MATCHES = Table(
    "matches",
    "One row for each occurrence of a phrase, in the order of the text.",
    Column("phrase", pl.String, "As it was given", repeats=True),
    *DOCUMENTS.columns,
    Column(
        "left", pl.String, "The `--width` words before it, as the source spells and spaces them"
    ),
    Column("match", pl.String, "The occurrence, likewise", repeats=True),
    Column("right", pl.String, "The words after it. The three together are a piece of the text"),
)


def trends(order: int) -> Table:
    return Table(
        "trends",
        "One row for each n-gram, sorted by its tokens.",
        *word_columns(order),
        Column("count", pl.Int64, "In all groups", repeats=True),
        Column("documents", pl.Int64, "How many hold it", repeats=True),
        Column(
            "score", pl.Float64, "Mantel's z: positive if it rises, and chance if under 4 or so"
        ),
        Column("peak", pl.String, "The group in which its rate is highest", repeats=True),
    )


def series(order: int) -> Table:
    return Table(
        "series",
        "One row for each group, in order, of the top n-grams and of each `--phrase`. "
        "A phrase that is shorter than another ends in nulls.",
        *(replace(column, never_null=False) for column in word_columns(order)),
        Column("group", pl.String, "The value of `--by`", repeats=True),
        Column("count", pl.Int64, "0 where it does not occur"),
        Column("per_million", pl.Float64, "Of the group's tokens"),
    )
