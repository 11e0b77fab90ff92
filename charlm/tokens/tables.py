"""The tables of a `tokens` run."""

import polars as pl

from charlm.store.schema import Column, Table

_FIGURES = ("tokens", "oov", "log10_prob", "perplexity", "log10_score", "pseudo_perplexity")
RESERVED = ("doc", "bucket", *_FIGURES)
"""Tables of documents have these columns of their own, so a carried one gets the prefix `meta_`."""

DOC = Column("doc", pl.Int64, "The document's number, from 0, in input order", ascending=True)

DOCUMENTS = Table(
    "documents",
    "One row for each document, in input order.",
    DOC,
    Column("source", pl.String, "Its file, relative to the corpus", repeats=True),
    Column("row", pl.Int64, "Its line or row in that file, from 1", ascending=True),
)
SEGMENTS = Table(
    "segments",
    "One row for each segment that has tokens, in input order.",
    DOC,
    Column("tokens", pl.List(pl.String), "The segment's tokens"),
)
VOCABULARY = Table(
    "vocabulary",
    "One row for each different token, in byte order.",
    Column("token", pl.String, "The token"),
    Column("count", pl.Int64, "How often it occurs", repeats=True),
)
