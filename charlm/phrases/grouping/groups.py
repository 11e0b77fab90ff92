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
from charlm.phrases.tables import GROUPS
from charlm.runtime.workers import Workers, once_per_process
from charlm.sources import BUILTIN_CORPORA, carried_name, where_present
from charlm.store.draft import Draft
from charlm.tokens.options import CorpusOptions
from charlm.tokens.stored import Tokens
from charlm.tokens.tables import RESERVED

_carried = partial(carried_name, reserved=RESERVED)


def column_and_period(by: str) -> tuple[str, str | None]:
    column, _, period = by.rpartition(":")
    return (column, period) if column and period in PERIODS else (by, None)


def in_their_order(names: pl.Series) -> pl.Series:
    """By value if all are numbers, and else as text, in which periods sort by time."""
    numbers = names.cast(pl.Float64, strict=False)
    return names.gather(numbers.arg_sort()) if numbers.count() == names.count() else names.sort()


@contextmanager
def blaming_the_period(by: str | None) -> Iterator[None]:
    """A column's name may hold a colon, so a wrong period shows only as a missing column."""
    try:
        yield
    except InputError as error:
        if not by or f"no column {by!r}" not in str(error):
            raise
        column, _, period = by.rpartition(":")
        if by in PERIODS:
            raise InputError(
                f"{error} A period follows its column, as in --by date:{by}."
            ) from None
        if not column:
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
        return self.names().search_sorted(self.of(shard), side="left").to_numpy()

    def sizes(self, shard: int) -> np.ndarray:
        """The tokens of each document."""
        documents = self.tokens.first_docs[shard + 1] - self.tokens.first_docs[shard]
        docs, lengths = self.tokens.read(shard, "docs", "lengths")
        return np.bincount(docs, lengths, documents).astype(np.int64)

    def write_totals(self, workers: Workers, draft: Draft) -> pl.DataFrame:
        """A row for each group, in the order of their numbers."""
        parts = workers.map("Measuring groups", self._totals, list(self.tokens.shards))
        totals = pl.concat(parts).group_by("number").sum().sort("number").drop("number")
        rows = totals.insert_column(0, self.names().alias("group"))
        draft.write(GROUPS, rows)
        return rows

    def _totals(self, shard: int) -> pl.DataFrame:
        rows = pl.DataFrame({"number": self(shard), "tokens": self.sizes(shard)})
        return rows.group_by("number").agg(
            pl.len().cast(pl.Int64).alias("documents"), pl.sum("tokens")
        )

    def _different(self, shard: int) -> pl.Series:
        return self.of(shard).unique()

    def _signs(self, shard: int) -> Signs:
        return signs_of_order(self._values(self.tokens.documents(shard)).cast(pl.String))

    def of(self, shard: int) -> pl.Series:
        """The name of each document's group."""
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
