"""A run while it is being written."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from charlm.arrays.ragged import is_list
from charlm.runtime.stopping import stop_if_asked
from charlm.storage import storage_of
from charlm.store.manifest import Json, Metrics, TableFacts
from charlm.store.receipts import Receipt, Receipts, record, written
from charlm.store.run import footer_of
from charlm.store.schema import DataType, Table

Columns = pl.DataFrame | Mapping[str, object]
PartNumber = tuple[int, int]
"""A file's number in its table, and its number among the pieces of that, from 1; or 0."""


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

    @contextmanager
    def create(self, name: str, rows: int | None = None) -> Iterator[BinaryIO]:
        """A new file of the run."""
        stop_if_asked()
        path = self.path / name
        storage_of(path).make_folder(path.parent)
        with path.open("wb") as file:
            yield file
            size = file.tell()
        record(name, Receipt(size, rows), unflushed=path)

    def put(self, name: str, content: bytes | memoryview) -> None:
        with self.create(name) as file:
            file.write(content)

    def adopt(self, name: str, source: Path, rows: int | None = None) -> None:
        """Take over a flushed file that never changes."""
        storage_of(source).duplicate(source, self.path / name)
        record(name, Receipt(source.stat().st_size, rows))

    def adopt_table(self, table: Table, files: list[Path]) -> None:
        for part, file in enumerate(files):
            self.adopt(self._file_of(table, part), file, footer_of(file).num_rows)

    def files(self, folder: str) -> list[Path]:
        """The files written so far into a table or another folder, in row order."""
        return [self.path / name for name in sorted(written.get()) if name.startswith(f"{folder}/")]

    def write(self, table: Table, columns: Columns, part: int | PartNumber = 0) -> None:
        """Write one file of a table. Rows follow each other in the order of `part`.

        A string column may be given as an Arrow dictionary array, which is much faster.
        """
        rows = _conform(table, columns)
        deltas = [c.name for c in table.columns if c.ascending and c.name in rows.column_names]
        with self.create(self._file_of(table, part), rows.num_rows) as file:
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

    def write_as_it_is(self, table: Table, rows: pa.Table, part: int | PartNumber = 0) -> None:
        """For a table whose columns and types are the user's."""
        with self.create(self._file_of(table, part), rows.num_rows) as file:
            pq.write_table(rows, file, compression="snappy")

    def _file_of(self, table: Table, part: int | PartNumber) -> str:
        # With equal names in every run, a reader of `current/…/*` could mix two runs unawares.
        return f"{table.name}/part-{_numbered(part)}-{self.run}.parquet"


def tables_in(receipts: Receipts) -> dict[str, TableFacts]:
    tables: dict[str, TableFacts] = {}
    for name, receipt in sorted(receipts.items()):
        if receipt.rows is not None:
            table = name.partition("/")[0]
            facts = tables.setdefault(table, TableFacts(path=f"{table}/*.parquet", rows=0))
            facts["rows"] += receipt.rows
    return tables


def _numbered(part: int | PartNumber) -> str:
    number, piece = (part, 0) if isinstance(part, int) else part
    return f"{number:06d}.{piece:06d}" if piece else f"{number:06d}"


def _conform(table: Table, columns: Columns) -> pa.Table:
    given = columns.to_dict() if isinstance(columns, pl.DataFrame) else columns
    schema = table.schema(list(given))
    arrays = {name: _as_declared(given[name], dtype) for name, dtype in schema.items()}
    nullable = {column.name: not column.never_null for column in table.columns}
    fields = [pa.field(name, array.type, nullable[name]) for name, array in arrays.items()]
    return pa.table(arrays, pa.schema(fields))


def _as_declared(values: object, dtype: DataType) -> pa.Array:
    if isinstance(values, pa.Array) and _is_dictionary(values.type):
        if dtype not in (pl.String, pl.List(pl.String)):
            raise TypeError(f"Only strings are written from a dictionary, not {dtype}")
        return values
    return pl.Series(values=values).cast(dtype).to_arrow()  # type: ignore[arg-type]


def _is_dictionary(dtype: pa.DataType) -> bool:
    return bool(pa.types.is_dictionary(dtype.value_type if is_list(dtype) else dtype))


def _leaf(column: pa.Field) -> str:
    return f"{column.name}.list.element" if is_list(column.type) else str(column.name)


def _repeats(table: Table, column: pa.Field) -> bool:
    """Whether Parquet's dictionary encoding is worth its time."""
    declared = next(c for c in table.columns if c.name == column.name)
    return _is_dictionary(column.type) or declared.repeats
