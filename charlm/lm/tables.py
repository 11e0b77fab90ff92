"""The tables of `model`, `scores` and `texts` runs."""

import polars as pl

from charlm.store.schema import Column, Table
from charlm.tokens.tables import DOC, DOCUMENTS

_KNESER_NEY, _STUPID = "under Kneser-Ney", "under stupid backoff"


def model_order(order: int) -> Table:
    return Table(
        f"order_{order}",
        "One row for each n-gram. The rows that continue one context are neighbours, and contexts "
        "follow in the order of their own rows. A row of `order_1` is a token's id, from 0.",
        Column("token", pl.String, "The token; row 0 is the empty context", only="in `order_1`"),
        Column(
            "word",
            pl.Int32,
            "The last token's id",
            only="above `order_1`",
            never_null=True,
            ascending=True,
        ),
        Column(
            "count",
            pl.Int64,
            "Kneser-Ney's adjusted count, or the plain one; in row 0, that of pruned words",
            only="if estimated",
            never_null=True,
        ),
        Column(
            "children",
            pl.Int32,
            "Rows of the next order that continue it",
            only="below the top order",
            never_null=True,
        ),
        Column(
            "pruned",
            pl.Int64,
            "Summed counts of its pruned continuations",
            only="with `--prune` or a limited vocabulary",
            repeats=True,
        ),
        Column("first", pl.Int64, "Its first position in the corpus", only=_STUPID),
        Column(
            "weight",
            pl.Float64,
            "Its probability less the backed-off part",
            only="if imported; in `order_1` also if mixed or pruned to a size",
        ),
        Column(
            "probability", pl.Float64, "As ARPA lists it", only="unless estimated; above `order_1`"
        ),
        Column("backoff", pl.Float64, "The shorter context's factor", only="unless estimated"),
    )


SCORES = Table(
    "scores",
    "One row for each document, in input order.",
    *DOCUMENTS.columns,
    Column("text", pl.String, "The text as it was read", only="with `--with-text`"),
    Column("tokens", pl.Int64, "Tokens scored, end markers included", repeats=True),
    Column("oov", pl.Int64, "Tokens that the model does not know", repeats=True),
    Column(
        "log10_prob", pl.Float64, "Of the whole document; null without tokens", only=_KNESER_NEY
    ),
    Column("perplexity", pl.Float64, "Null without tokens", only=_KNESER_NEY, sorts=True),
    Column("log10_score", pl.Float64, "The same, as a score", only=_STUPID),
    Column("pseudo_perplexity", pl.Float64, "Null without tokens", only=_STUPID, sorts=True),
    Column("bucket", pl.String, "`head`, `middle` or `tail`: thirds, lowest perplexity first"),
    Column("bits_per_char", pl.Float64, "For each character of the text; fair across tokenizers"),
    Column("fluency", pl.Float64, "A token's log10 probability less its unigram's, on average"),
    Column(
        "advantage",
        pl.Float64,
        "A token's log10 probability less that under the other model, on average",
        only="with `--against`",
    ),
)

TOKEN_SCORES = Table(
    "token_scores",
    "With `--per-token`: one row for each token and each segment's end, in input order.",
    DOC,
    Column("position", pl.Int64, "Its number in the document, from 0", ascending=True),
    Column("token", pl.String, "As the tokenizer spells it, known or not; `</s>` for an end"),
    Column("log10_prob", pl.Float64, "After the tokens before it", only=_KNESER_NEY),
    Column("log10_score", pl.Float64, "The same, as a score", only=_STUPID),
    Column("order", pl.Int64, "Of the longest known n-gram that it ends", repeats=True),
    Column("oov", pl.Boolean, "Whether the model lacks it"),
)

TEXTS = Table(
    "texts",
    "One row for each sample, prompt by prompt.",
    Column("prompt", pl.String, "As it was given", repeats=True),
    Column("tokens", pl.List(pl.String), "The generated tokens, as the model spells them"),
    Column("text", pl.String, "Prompt and continuation, spaced and cased as people write"),
    Column(
        "log10_prob",
        pl.Float64,
        "Of the generated tokens and the end, if reached, at temperature 1",
        only=_KNESER_NEY,
    ),
    Column("log10_score", pl.Float64, "The same, as a score", only=_STUPID),
)
