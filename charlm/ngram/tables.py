"""The tables of a `counts` run."""

import polars as pl

from charlm.store.schema import Column, Table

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
        (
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
        ),
    )
