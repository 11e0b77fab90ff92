"""Parquet and Arrow -> one document for each row."""

import json
from collections.abc import Iterable, Iterator
from typing import BinaryIO, cast

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from charlm.sources.batch import Batch
from charlm.sources.formats.columns import choose, field_at, from_columns, paths_in
from charlm.sources.limits import MIB, UnreadableError, check_document
from charlm.sources.options import Request
from charlm.sources.records.originals import Originals
from charlm.sources.unpack.streams import damage_reported, peek, seekable

Paths = dict[str, tuple[str, ...]]


def read_parquet(packed: BinaryIO, name: str, request: Request) -> Iterator[Batch]:
    with seekable(packed) as stream, damage_reported(name, "Parquet file"):
        # Without a buffer, a whole row group would be in memory at once.
        file = pq.ParquetFile(stream, buffer_size=MIB, pre_buffer=False)
        paths = _chosen(file.schema_arrow, name, request)
        columns = list(dict.fromkeys(map(".".join, paths.values())))
        parts = _parts(file, None if request.whole else columns, name, request)
        yield from _batches(parts, paths, name, "parquet", request)


def read_arrow(packed: BinaryIO, name: str, request: Request) -> Iterator[Batch]:
    """Both the file format, which is Feather's, and the stream that Hugging Face datasets save."""
    is_file = peek(packed).startswith(b"ARROW1")
    with seekable(packed) as stream, damage_reported(name, "Arrow file"):
        file = pa.ipc.open_file(stream) if is_file else pa.ipc.open_stream(stream)
        stored = map(file.get_batch, range(file.num_record_batches)) if is_file else file
        paths = _chosen(file.schema, name, request)
        stored = (own if request.whole else own.select(_outermost(paths)) for own in stored)
        sized = ((own, len(own) * request.batch_bytes // (own.nbytes + 1) + 1) for own in stored)
        parts = (own.slice(at, rows) for own, rows in sized for at in range(0, len(own), rows))
        yield from _batches(parts, paths, name, "arrow", request)


def _chosen(schema: pa.Schema, name: str, request: Request) -> Paths:
    def fields(own: Iterable[pa.Field]) -> dict[str, object]:
        return {f.name: fields(f.type) if pa.types.is_struct(f.type) else None for f in own}

    nested = [path for path, _ in paths_in(fields(schema)).values() if len(path) > 1]
    paths = [*((column,) for column in schema.names), *nested]
    return {c: paths[at] for c, at in choose(list(map(".".join, paths)), name, request).items()}


def _outermost(paths: Paths) -> list[str]:
    return list(dict.fromkeys(path[0] for path in paths.values()))


def _batches(
    parts: Iterator[pa.RecordBatch], paths: Paths, name: str, format: str, request: Request
) -> Iterator[Batch]:
    row = 1
    for part in parts:
        wanted = part.select(_outermost(paths))
        wanted.validate(full=True)  # Nothing else checks that its text is UTF-8.
        frame = pl.DataFrame(wanted)
        found = ((column, field_at(frame, path)) for column, path in paths.items())
        columns = [_text(own, name) if c == "text" else _portable(own).alias(c) for c, own in found]
        rows = pl.Series(np.arange(row, row + len(part)))
        batch = from_columns(name, rows, pl.DataFrame(columns))
        if request.whole:
            batch.originals = [Originals(name, format, pa.Table.from_batches([part]))]
        yield batch
        row += len(part)


def _parts(
    file: pq.ParquetFile, columns: list[str] | None, name: str, request: Request
) -> Iterator[pa.RecordBatch]:
    """Batches of about `batch_bytes`.

    The sizes that a file states are those after dictionary encoding, which hides repeats. So the
    number of rows to take follows from the rows last seen, and starts small in each row group.
    """
    for group in range(file.num_row_groups):
        stated = file.metadata.row_group(group)
        check_document(_stated_bytes(stated, columns) // max(1, stated.num_rows), f"{name}, a row")
        count = 8
        for part in file.iter_batches(count, [group], columns, use_threads=False):
            size = part.nbytes + 16 * len(part)
            count = max(1, min(16 * count, 1 << 16, len(part) * request.batch_bytes // (size or 1)))
            file.reader.set_batch_size(count)
            yield part


def _stated_bytes(group: pq.RowGroupMetaData, columns: list[str] | None) -> int:
    chunks = map(group.column, range(group.num_columns))
    wanted = (chunk for chunk in chunks if not columns or chunk.path_in_schema in columns)
    return sum(chunk.total_uncompressed_size for chunk in wanted)


def _text(column: pl.Series, name: str) -> pl.Series:
    if column.dtype.is_nested():
        raise UnreadableError(
            f"{name}: column {column.name!r} holds {column.dtype}, not text. "
            "Choose another with --column."
        )
    try:
        return column.cast(pl.String).alias("text")
    except pl.exceptions.PolarsError:
        raise UnreadableError(
            f"{name}: column {column.name!r} is not UTF-8 text. Choose another with --column."
        ) from None


def _portable(column: pl.Series) -> pl.Series:
    """The column in its own type if every Parquet reader knows that, else as text."""
    dtype = column.dtype
    if isinstance(dtype, pl.Datetime):
        return column.dt.cast_time_unit("us")
    if _is_plain(dtype) or dtype == pl.Date:
        return column
    if dtype in (pl.UInt8, pl.UInt16, pl.UInt32):
        return column.cast(pl.Int64)
    if dtype == pl.Binary:
        return column.bin.encode("hex")
    if dtype == pl.Duration:
        return column.dt.to_string("iso")
    if dtype.is_nested():
        values = column.to_list()
        texts = [v if v is None else json.dumps(v, default=str, ensure_ascii=False) for v in values]
        return pl.Series(texts, dtype=pl.String)
    return column.cast(pl.String)


def _is_plain(dtype: pl.DataType) -> bool:
    if isinstance(dtype, pl.List):
        return _is_plain(cast(pl.DataType, dtype.inner))
    return dtype in (pl.String, pl.Boolean, pl.Float32, pl.Float64) or dtype.is_signed_integer()
