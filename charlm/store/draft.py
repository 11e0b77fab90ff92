"""A run while it is being written."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from charlm.store.paths import make_folder
from charlm.store.run import Json, Metrics, TableFacts, footer_of
from charlm.store.schema import DataType, Table

Columns = pl.DataFrame | Mapping[str, object]


@dataclass(frozen=True)
class Outcome:
    """What writing a run found out. The preview is the few rows that its summary shows."""

    metrics: Metrics
    preview: list[dict[str, Json]] = field(default_factory=list)


@dataclass(frozen=True)
class Draft:
    """Small enough to send to every worker that writes a part."""

    run: str
    path: Path
    scratch: Path
    """For files that the run does not keep. Every worker can reach it."""

    def file(self, name: str) -> Path:
        path = self.path / name
        make_folder(path.parent)
        return path

    def write(self, table: Table, columns: Columns, part: int = 0) -> None:
        """Write one file of a table. Rows follow each other in the order of `part`.

        A string column may be given as an Arrow dictionary array, which is much faster.
        """
        rows = _conform(table, columns)
        # With equal names in every run, a reader of `current/…/*` could mix two runs unawares.
        path = self.file(f"{table.name}/part-{part:06d}-{self.run}.parquet")
        deltas = [c.name for c in table.columns if c.ascending and c.name in rows.column_names]
        with path.open("wb") as file:
            pq.write_table(
                rows,
                file,
                compression="snappy",
                use_dictionary=[_leaf(f) for f in rows.schema if _repeats(table, f)],
                column_encoding=dict.fromkeys(deltas, "DELTA_BINARY_PACKED"),
                dictionary_pagesize_limit=1 << 30,
                row_group_size=max(1, rows.num_rows),
                write_batch_size=1 << 16,
                write_statistics=[c.name for c in table.columns if c.ascending or c.sorts],
                store_schema=False,
            )

    def tables(self, files: Mapping[str, int]) -> dict[str, TableFacts]:
        tables: dict[str, TableFacts] = {}
        for name in files:
            table, _, part = name.partition("/")
            if part.endswith(".parquet"):
                facts = tables.setdefault(table, TableFacts(path=f"{table}/*.parquet", rows=0))
                facts["rows"] += footer_of(self.path / name).num_rows
        return tables


def _conform(table: Table, columns: Columns) -> pa.Table:
    given = columns.to_dict() if isinstance(columns, pl.DataFrame) else columns
    schema = table.schema(list(given))
    arrays = {name: _as_declared(given[name], dtype) for name, dtype in schema.items()}
    fields = [
        pa.field(c.name, arrays[c.name].type, not c.never_null)
        for c in table.columns
        if c.name in arrays
    ]
    return pa.table(arrays, pa.schema(fields))


def _as_declared(values: object, dtype: DataType) -> pa.Array:
    if isinstance(values, pa.Array) and _is_dictionary(values.type):
        if dtype not in (pl.String, pl.List(pl.String)):
            raise TypeError(f"Only strings are written from a dictionary, not {dtype}")
        return values
    return pl.Series(values=values).cast(dtype).to_arrow()  # type: ignore[arg-type]


def _is_list(dtype: pa.DataType) -> bool:
    return bool(pa.types.is_list(dtype) or pa.types.is_large_list(dtype))


def _is_dictionary(dtype: pa.DataType) -> bool:
    return bool(pa.types.is_dictionary(dtype.value_type if _is_list(dtype) else dtype))


def _leaf(column: pa.Field) -> str:
    return f"{column.name}.list.element" if _is_list(column.type) else str(column.name)


def _repeats(table: Table, column: pa.Field) -> bool:
    """Whether Parquet's dictionary encoding is worth its time."""
    declared = next(c for c in table.columns if c.name == column.name)
    return _is_dictionary(column.type) or declared.repeats
