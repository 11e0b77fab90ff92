"""Rows of names -> the different accepted names with their split, and the rejected ones."""

import hashlib
import unicodedata
from dataclasses import dataclass

import numpy as np
import polars as pl

from charlm.errors import InputError
from charlm.names.alphabet import LONGEST_NAME, fold
from charlm.names.architectures import ARCHITECTURES
from charlm.names.base.weights import is_for_testing
from charlm.names.lists.frequencies import frequencies, weights_from

FEWEST_NAMES = 2
MOST_NAMES = 2_000_000
MOST_GROUPS = 500
MOST_VALIDATION_NAMES = 1_000


@dataclass(frozen=True)
class CleanList:
    names: pl.DataFrame
    """The table `names`."""
    rejected: pl.DataFrame
    """The rows as they came, with a `reason`."""


def judge(rows: pl.DataFrame, drop_chars: str) -> pl.DataFrame:
    """Takes tidied names with their `source` and `row`. Adds any `reason` to reject each."""
    refuse_long(rows)
    return rows.with_columns(folded=fold(rows["name"])).with_columns(reason=_reason(drop_chars))


def clean(judged: pl.DataFrame, architecture: str, where: str) -> CleanList:
    """The rows may have a `group` and a `frequency`. Messages call the list `where`."""
    by = ["group"] if "group" in judged else []
    if by and ARCHITECTURES[architecture].reads_windows:
        raise InputError("--by needs --architecture lstm.")
    judged = _in_groups(judged, where) if by else judged
    accepted = judged.filter(pl.col("reason").is_null())
    totals = {"count": pl.len().cast(pl.Int64)}
    if "frequency" in accepted:
        accepted = accepted.with_columns(frequency=frequencies(accepted))
        totals["weight"] = pl.sum("frequency")
    names = accepted.group_by(*by, "folded", maintain_order=True).agg(pl.first("name"), **totals)
    if not FEWEST_NAMES <= names.height <= MOST_NAMES:
        raise InputError(
            f"{where} has {names.height:,} different usable names ({judged.height:,} read, "
            f"{judged.height - accepted.height:,} rejected). "
            f"Give a list of {FEWEST_NAMES} to {MOST_NAMES:,}{', and a group for each' * len(by)}."
        )
    if "weight" in names:
        names = names.with_columns(weight=weights_from(names["weight"]))
    split = _split(names, ARCHITECTURES[architecture].validation_share)
    rejected = judged.drop_nulls("reason").select("source", "row", "name", "reason")
    return CleanList(names.select(*by, "name", *totals, split=split), rejected)


def _in_groups(judged: pl.DataFrame, where: str) -> pl.DataFrame:
    """Groups that differ in case alone are one. Rejects the names that no group can be made of."""
    judged = judged.with_columns(pl.first("group").over(pl.col("group").str.to_lowercase()))
    size = pl.col("folded").filter(pl.col("reason").is_null()).n_unique().over("group")
    alone = pl.when(size < FEWEST_NAMES).then(pl.lit("is alone in its group"))
    ungrouped = pl.when(group="").then(pl.lit("has no group"))
    judged = judged.with_columns(reason=pl.coalesce("reason", ungrouped, alone))
    if (groups := judged.filter(pl.col("reason").is_null())["group"].n_unique()) > MOST_GROUPS:
        raise InputError(
            f"--by: {where} has {groups:,} groups, and the limit is {MOST_GROUPS}. "
            "Pick some with --where."
        )
    return judged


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


def _split(names: pl.DataFrame, share: float) -> pl.Series:
    """In each group, and by a hash of each name, so that the order of the list does not matter.

    Names that the base cannot have seen come first, as only they give an honest figure.
    """
    folded = names["folded"].to_list()
    digests = b"".join(hashlib.blake2s(name.encode(), digest_size=8).digest() for name in folded)
    may_be_seen = ~np.fromiter(map(is_for_testing, folded), bool)
    ranks = np.lexsort((np.frombuffer(digests, "<u8"), may_be_seen)).argsort()
    held = (pl.len() * min(share, MOST_VALIDATION_NAMES / names.height)).round().clip(1)
    is_held = (pl.col("rank").rank() <= held).over("group" if "group" in names else pl.lit(0))
    split = pl.when(is_held).then(pl.lit("validation")).otherwise(pl.lit("train"))
    return names.with_columns(rank=ranks).select(split).to_series()


def group_numbers(names: pl.DataFrame) -> np.ndarray:
    """From 0, in the order in which the list first has each group."""
    if "group" not in names:
        return np.zeros(names.height, np.int64)
    groups = pl.Enum(names["group"].unique(maintain_order=True))
    return names["group"].cast(groups).to_physical().cast(pl.Int64).to_numpy()
