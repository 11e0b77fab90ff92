"""Rows of names -> the different accepted names with their split, and the rejected ones."""

import hashlib
import unicodedata
from dataclasses import dataclass

import numpy as np
import polars as pl

from charlm.errors import InputError
from charlm.names.alphabet import LONGEST_NAME, fold
from charlm.names.architectures import ARCHITECTURES

FEWEST_NAMES = 2
MOST_NAMES = 2_000_000
MOST_VALIDATION_NAMES = 1_000


@dataclass(frozen=True)
class CleanList:
    names: pl.DataFrame
    """`name`, `count` and `split`."""
    rejected: pl.DataFrame
    """The rows as they came, with a `reason`."""


def judge(rows: pl.DataFrame, drop_chars: str) -> pl.DataFrame:
    """Takes tidied names with their `source` and `row`. Adds any `reason` to reject each."""
    refuse_long(rows)
    return rows.with_columns(folded=fold(rows["name"])).with_columns(reason=_reason(drop_chars))


def clean(judged: pl.DataFrame, architecture: str, where: str) -> CleanList:
    """Messages call the list `where`."""
    accepted = judged.filter(pl.col("reason").is_null())
    names = accepted.group_by("folded", maintain_order=True).agg(
        pl.col("name").first(), count=pl.len().cast(pl.Int64)
    )
    if not FEWEST_NAMES <= names.height <= MOST_NAMES:
        raise InputError(
            f"{where} has {names.height:,} different usable names ({judged.height:,} read, "
            f"{judged.height - accepted.height:,} rejected). "
            f"Give a list of {FEWEST_NAMES} to {MOST_NAMES:,}."
        )
    split = _split(names["folded"], ARCHITECTURES[architecture].validation_share)
    rejected = judged.drop_nulls("reason").select("source", "row", "name", "reason")
    return CleanList(names.select("name", "count", split=split), rejected)


def refuse_long(rows: pl.DataFrame) -> None:
    for row in rows.filter(pl.col("name").str.len_chars() > LONGEST_NAME).iter_rows(named=True):
        raise InputError(
            f"{row['source']}, row {row['row']}: a name of {len(row['name']):,} characters, and "
            f"the limit is {LONGEST_NAME}. Give one name on each line, or pick a table's --column."
        )


def _reason(drop_chars: str) -> pl.Expr:
    # In `( ) -`, the spaces only set the characters apart.
    spaced = len(drop_chars) > 2 and drop_chars[1::2].isspace() and " " not in drop_chars[::2]
    characters = unicodedata.normalize("NFC", drop_chars[::2] if spaced else drop_chars)
    banned = fold(pl.Series(list(characters), dtype=pl.String)).to_list()
    held = pl.col("folded").str.extract_many(banned).list.first() if banned else pl.lit(None)
    return (
        pl.when(pl.col("name") == "")
        .then(pl.lit("is empty"))
        .when(pl.col("name").str.contains(r"\p{Cc}"))
        .then(pl.lit("holds a control character"))
        .otherwise(pl.format("holds '{}'", held))
    )


def _split(folded: pl.Series, share: float) -> pl.Series:
    """By a hash of each name, so that the order of the list does not matter."""
    digests = b"".join(hashlib.blake2s(name.encode(), digest_size=8).digest() for name in folded)
    ranks = np.frombuffer(digests, "<u8").argsort(kind="stable").argsort()
    held = min(max(1, round(share * len(folded))), MOST_VALIDATION_NAMES)
    return pl.Series(["train", "validation"]).gather((ranks < held).astype(np.uint32))
