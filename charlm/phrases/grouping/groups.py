"""`--by`: the group that each document belongs to."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
import pyarrow as pa

from charlm.arrays import files as array_files
from charlm.errors import InputError
from charlm.phrases.grouping.dates import PERIODS, Dates, Signs, signs_of_order
from charlm.phrases.options import GroupOptions
from charlm.runtime.workers import Workers, once_per_process
from charlm.sources import BUILTIN_CORPORA, carried_name, where_present
from charlm.tokens.options import CorpusOptions
from charlm.tokens.stored import Tokens
from charlm.tokens.tables import RESERVED

_carried = partial(carried_name, reserved=RESERVED)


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
    dates: Dates
    file: Path
    """Holds the groups' names in byte order. Documents without a value are the first group."""

    @classmethod
    def find(cls, tokens: Tokens, options: GroupOptions, scratch: Path, workers: Workers) -> Self:
        groups = cls(tokens, options.by or "", Dates(options.date_format), scratch / "groups.arrow")
        shards = list(tokens.shards)
        if (period := column_and_period(groups.by)[1]) and not options.date_format:
            signs = workers.map("Reading dates", groups._signs, shards)
            groups = replace(groups, dates=Dates.judged(signs, period))
        found = workers.map("Finding groups", groups._different, shards)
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

    def _signs(self, shard: int) -> Signs:
        return signs_of_order(self._values(self.tokens.documents(shard)).cast(pl.String))

    def _of(self, shard: int) -> pl.Series:
        documents, period = self.tokens.documents(shard), column_and_period(self.by)[1]
        values = self._values(documents)
        return self.dates.periods(values, period, documents) if period else values.cast(pl.String)

    def _values(self, documents: pl.DataFrame) -> pl.Series:
        column = column_and_period(self.by)[0]
        if column == "folder" and column not in documents.columns:
            return documents["source"].str.extract(r"(?s)^(.*)/").fill_null(".")
        column = column if column == "source" else _carried(column)
        if column not in documents.columns:
            known = ", ".join(documents.columns[1:])
            raise InputError(f"--by: no column {column!r}. There are: {known}, folder.")
        if documents[column].dtype.is_nested():
            raise InputError(f"--by: {column} holds lists. Choose a column of single values.")
        return documents[column]
