"""Tables declared as data: the writer enforces them and the table reference lists them."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

DataType = pl.DataType | type[pl.DataType]


@dataclass(frozen=True)
class Column:
    name: str
    dtype: DataType
    description: str
    only: str = ""
    """When the column is there, if not always: "with `--by`"."""
    repeats: bool = False
    """It has few different values, so Parquet should keep a dictionary of them."""
    ascending: bool = False
    """Its integers mostly rise by little, so Parquet should keep their differences."""
    never_null: bool = False
    """Parquet may leave out which values are null, which speeds up a large table."""
    sorts: bool = False
    """Readers filter or sort by it, so Parquet should keep each file's least and greatest."""


class Table:
    def __init__(self, name: str, description: str, *columns: Column) -> None:
        self.name, self.description, self.columns = name, description, columns

    def carrying(self, schema: Mapping[str, DataType]) -> Table:
        """This table with the user's own columns: those of `schema` that it does not declare."""
        declared = [column.name for column in self.columns]
        carried = {name: dtype for name, dtype in schema.items() if name not in declared}
        at = declared.index("row") + 1
        added = (Column(name, dtype, "Carried from the source") for name, dtype in carried.items())
        return Table(self.name, self.description, *self.columns[:at], *added, *self.columns[at:])

    def schema(self, present: list[str]) -> dict[str, DataType]:
        """The declared order and types of the columns that a writer has."""
        schema = {c.name: c.dtype for c in self.columns if not c.only or c.name in present}
        if schema.keys() != set(present):
            raise TypeError(f"{self.name} is declared as {list(schema)}, but got {present}")
        return schema
