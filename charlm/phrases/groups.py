"""`--by`: the group that each document belongs to."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
import pyarrow as pa

from charlm.arrays import files as array_files
from charlm.errors import InputError
from charlm.runtime.workers import Workers, once_per_process
from charlm.sources import BUILTIN_CORPORA, carried_name, where_present
from charlm.tokens.options import CorpusOptions
from charlm.tokens.stored import Tokens
from charlm.tokens.tables import RESERVED

_carried = partial(carried_name, reserved=RESERVED)

PERIODS = {"year": "%Y", "month": "%Y-%m", "day": "%Y-%m-%d"}
# ISO 8601 and its usual relatives. Day and month in front of the year would be ambiguous.
_MOMENT = (
    r"^(?<year>\d{4})(?:[-/.](?<month>\d\d?)(?:[-/.](?<day>\d\d?)"
    r"(?:[T ](?<hour>\d\d?):(?<minute>\d\d)(?::\d\d(?:[.,]\d+)?)? ?"
    r"(?:Z|UTC|GMT|(?<sign>[-+])(?<hours>\d\d)(?::?(?<minutes>\d\d))?)?)?)?)?$"
)


def column_and_period(by: str) -> tuple[str, str | None]:
    column, _, period = by.rpartition(":")
    return (column, period) if column and period in PERIODS else (by, None)


@contextmanager
def blaming_the_period(by: str | None) -> Iterator[None]:
    """A column's name may hold a colon, so a wrong period shows only as a missing column."""
    try:
        yield
    except InputError as error:
        period = (by or "").rpartition(":")[2]
        if period == by or period in PERIODS or f"no column {by!r}" not in str(error):
            raise
        known = ", ".join(f":{name}" for name in PERIODS)
        raise InputError(f"--by {by}: :{period} is no period. There are {known}.") from None


def carrying(options: CorpusOptions, by: str | None) -> CorpusOptions:
    """The corpus's options, with the column that `--by` needs among those that are carried."""
    carried = CorpusOptions.within(options)
    column = column_and_period(by or "source")[0]
    built_in = options.corpus and all(column in BUILTIN_CORPORA.get(a, ()) for a in options.corpus)
    if built_in or column in ("source", "id", *options.meta, *map(_carried, options.meta)):
        return carried
    if column == "folder":
        return carried.replace(meta=[*options.meta, where_present(column)])
    renamed = _carried(column.removeprefix("meta_")) == column
    meta = [*options.meta, column.removeprefix("meta_") if renamed else column]
    return carried.replace(meta=meta)


@dataclass(frozen=True)
class Groups:
    tokens: Tokens
    by: str
    file: Path
    """Holds the groups' names in byte order. Documents without a value are the first group."""

    @classmethod
    def find(cls, tokens: Tokens, by: str, scratch: Path, workers: Workers) -> Self:
        groups = cls(tokens, by, scratch / "groups.arrow")
        found = workers.map("Finding groups", groups._different, list(tokens.shards))
        array_files.save(groups.file, {"names": pl.concat(found).unique().sort().to_arrow()})
        return groups

    @once_per_process
    def names(self) -> pl.Series:
        return pl.Series(array_files.load(self.file, "names")[0])

    def spelled(self, numbers: np.ndarray) -> pa.Array:
        return self.names().gather(numbers).to_arrow()

    def __call__(self, shard: int) -> np.ndarray:
        """The number of each document's group."""
        return self.names().search_sorted(self._of(shard), side="left").to_numpy()

    def _different(self, shard: int) -> pl.Series:
        return self._of(shard).unique()

    def _of(self, shard: int) -> pl.Series:
        documents = self.tokens.documents(shard)
        column, period = column_and_period(self.by)
        if column == "folder" and column not in documents.columns:
            return documents["source"].str.extract(r"(?s)^(.*)/").fill_null(".")
        column = column if column == "source" else _carried(column)
        if column not in documents.columns:
            known = ", ".join(documents.columns[1:])
            raise InputError(f"--by: no column {column!r}. There are: {known}, folder.")
        if documents[column].dtype.is_nested():
            raise InputError(f"--by: {column} holds lists. Choose a column of single values.")
        values = documents[column].cast(pl.String)
        return _periods(values, period, documents) if period else values


def _periods(values: pl.Series, period: str, documents: pl.DataFrame) -> pl.Series:
    values = values.str.strip_chars().replace("", None)
    parts = values.str.extract_groups(_MOMENT).struct.unnest()
    number = {name: pl.col(name).cast(pl.Int32, strict=False) for name in parts.columns}
    date = pl.concat_str("year", pl.col("month", "day").fill_null("1"), separator="-")
    offset = number["hours"] * 60 + number["minutes"].fill_null(0)
    minutes = number["hour"] * 60 + number["minute"]
    minutes -= pl.when(pl.col("sign") == "-").then(-offset).otherwise(offset).fill_null(0)
    midnight = date.str.to_datetime("%Y-%m-%d", strict=False)
    named = (midnight + pl.duration(minutes=minutes.fill_null(0))).dt.strftime(PERIODS[period])
    periods = parts.select(pl.when(pl.col(period).is_not_null()).then(named)).to_series()
    for bad in (periods.is_null() & values.is_not_null()).arg_true().head(1):
        raise InputError(
            f"{documents['source'][bad]}, row {documents['row'][bad]}: cannot tell the {period} of "
            f"{values[bad][:60]!r}. --by reads dates such as 2026-03-31 and 2026-03-31T18:00:00Z."
        )
    return periods
