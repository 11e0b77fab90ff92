"""Originals -> a file in their own format again."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from charlm.sources.records.originals import Originals

_OWN_FORMATS = ("jsonl", "json", "csv", "parquet", "arrow", "xlsx", "text")
_ROW_GROUP_BYTES = 16 << 20


def name_of_copy(part: Originals) -> str:
    """Web pages and the built-in corpora become JSON Lines."""
    return part.source if part.format in _OWN_FORMATS else f"{part.source}.jsonl"


def write_copy(first: Originals, others: Iterable[Originals], file: BinaryIO) -> None:
    """The parts are those of one source, which is no workbook."""
    parts = chain([first], others)
    if first.format in ("parquet", "arrow"):
        schema = first.table.schema
        is_parquet = first.format == "parquet"
        with (pq.ParquetWriter if is_parquet else pa.ipc.new_file)(file, schema) as writer:
            for table in _larger(part.table for part in parts):
                writer.write_table(table)
    elif first.format == "json":
        file.write(b"[")
        for number, line in enumerate(chain.from_iterable(map(_lines, parts))):
            file.write((b",\n" if number else b"\n") + line.rstrip())
        file.write(b"\n]\n")
    else:
        file.write(first.head)
        for part in parts:
            file.write(b"".join(_lines(part)))


def _lines(part: Originals) -> Iterable[bytes]:
    if part.lines is not None:
        return part.lines
    if part.format == "text":
        return (f"{text}\n".encode() for text in part.table["text"].to_pylist())
    rows = part.table.to_pylist()
    return (f"{json.dumps(row, ensure_ascii=False)}\n".encode() for row in rows)


def _larger(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Each becomes a row group, and small ones are slow to read."""
    held, size = [], 0
    for table in filter(len, tables):
        held.append(table)
        if (size := size + table.nbytes) >= _ROW_GROUP_BYTES:
            yield pa.concat_tables(held)
            held, size = [], 0
    if held:
        yield pa.concat_tables(held)
