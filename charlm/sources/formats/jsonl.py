"""JSON and JSON Lines -> one document for each object.

Polars parses whole blocks. A block that it refuses is read line by line, to name or skip the fault.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from charlm.sources.batch import Batch, counts
from charlm.sources.formats.columns import (
    carried_name,
    choose,
    field_at,
    from_columns,
    header_key,
    paths_in,
)
from charlm.sources.formats.json_documents import Cursor, records
from charlm.sources.limits import UnreadableError
from charlm.sources.options import Request
from charlm.sources.records.originals import Originals
from charlm.sources.records.raw_lines import RawLines
from charlm.sources.records.tables import HALF_A_CHARACTER
from charlm.sources.unpack.blocks import (
    SAMPLE_BYTES,
    SMALL_BYTES,
    Block,
    as_utf8,
    blocks_of,
    decoded,
    with_sample,
)

# Numbers keep their spelling. NaN is how pandas users come to write a missing value.
_decode = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
).decode
_RESPELT_NUMBER = r"-?[0-9]+(?:\.[0-9]+(?:[eE][+-]?[0-9]+)?|[eE][+-]?[0-9]+)|-0"
_COLON = r"[ \t]*:[ \t]*"
_SPREAD_OUT = re.compile(rb"(\xef\xbb\xbf)?\s*(\[|\{[ \t]*[\r\n])")
_ON_LINES = re.compile(rb"(\xef\xbb\xbf)?\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\S")

Keys = tuple[str, ...]


def read_json(stream: BinaryIO, name: str, request: Request) -> Iterator[Batch]:
    """Many a file of JSON Lines is named `.json`."""
    return read_jsonl(stream, name, request, expects_lines=False)


def read_jsonl(
    stream: BinaryIO, name: str, request: Request, expects_lines: bool = True
) -> Iterator[Batch]:
    chunks = as_utf8(stream, name, request.options.encoding, request.batch_bytes)
    start = b""
    while len(start) < SAMPLE_BYTES and (chunk := next(chunks, b"")):
        start += chunk
    if _SPREAD_OUT.match(start) or not (expects_lines or _ON_LINES.match(start)):
        texts = decoded(chain([start], chunks), "utf-8", name)
        chunks = _as_lines(records(Cursor(texts, name), request), request.batch_bytes)
        return _read(chunks, name, "json", request)
    size = request.batch_bytes
    again = (start[at : at + size] for at in range(0, len(start), size))
    return _read(chain(again, chunks), name, "jsonl", request)


def _as_lines(texts: Iterator[str], size: int) -> Iterator[bytes]:
    lines = bytearray()
    for text in texts:
        lines += text.replace("\n", " ").replace("\r", " ").encode() + b"\n"
        if len(lines) >= size:
            yield bytes(lines)
            lines.clear()
    yield bytes(lines)


def _read(chunks: Iterator[bytes], name: str, format: str, request: Request) -> Iterator[Batch]:
    where = f"{name}, {'line' if format == 'jsonl' else 'record'}"
    skip_bad, raw = request.options.skip_bad, RawLines()
    chunks = raw.noting(chunks) if request.whole else chunks
    sample, blocks = with_sample(blocks_of(chunks, name, lenient=skip_bad), at_most=None)
    if not sample.strip():
        return
    known = _known(sample, where, request)
    chosen = choose(list(known), name, replace(request, is_alone=False))
    keys = {column: list(known.values())[at] for column, at in chosen.items()}
    # These may first appear further down.
    unseen = {carried_name(c, request.reserved): tuple(c.split(".")) for c in request.carried}
    unseen = {c: path for c, path in unseen.items() if header_key(c) not in map(header_key, keys)}
    keys = {"text": keys["text"], "id": ("id",), **keys, **unseen}
    for block in blocks:
        block, undecodable = block.without_bad_lines() if skip_bad else (block, 0)
        rows, columns, bad = _at_once(block, keys) or _one_by_one(block, keys, where, skip_bad)
        for column, path in unseen.items():
            if keys["text"] == path or columns[column].null_count() == len(columns):
                columns.drop_in_place(column)
        batch = from_columns(name, rows, columns)
        batch.dropped |= counts(bad_rows=bad + undecodable)
        if request.whole:
            lines = raw.between(block.line, block.line + block.line_count)
            lines = [lines[row - block.line] for row in rows.to_list()]
            batch.originals = [Originals(name, format, lines=lines, head=raw.mark)]
            raw.forget(before=block.line + block.line_count)
        yield batch


def _known(sample: str, where: str, request: Request) -> dict[str, Keys]:
    """The fields of the first objects, as far as is needed to see the wanted ones."""
    unseen = set(map(header_key, (request.column, *request.asked_for)))
    known: dict[str, Keys] = {}
    first_fault = None
    for number, line in enumerate(sample.split("\n"), 1):
        try:
            found = paths_in(_parse(line)) if line.strip() else {}
        except ValueError as error:
            first_fault = first_fault or _broken(where, number, error)
            continue
        known |= {name: keys for name, (keys, _) in found.items()}
        if not (unseen := unseen - set(map(header_key, found))):
            return known
    if first_fault and not (known and request.options.skip_bad):
        raise first_fault
    return known


def _schema(paths: list[Keys]) -> dict[str, Any]:
    """Text at the end of each path. A field that is wanted whole hides those inside it."""
    inner = {first: [p[1:] for p in paths if p[0] == first] for first, *_ in paths}
    return {k: pl.Struct(_schema(own)) if all(own) else pl.String for k, own in inner.items()}


def _at_once(block: Block, keys: dict[str, Keys]) -> tuple[pl.Series, pl.DataFrame, int] | None:
    if len(block.data) < SMALL_BYTES:
        return None
    data = _with_quoted_numbers(block, keys)
    if data is None:
        return None
    try:
        parsed = pl.read_ndjson(data, schema=_schema(list(keys.values())))
        columns = pl.DataFrame([field_at(parsed, path).alias(c) for c, path in keys.items()])
    except pl.exceptions.PolarsError, OSError:
        return None
    rows = pl.Series(np.arange(block.line, block.line + block.line_count))
    if len(rows) != len(columns):
        rows = block.lines()["row"]
    # Polars reads half an emoji, left by a careless cut, as NUL.
    has_nul = any(column.str.contains("\0", literal=True).any() for column in columns)
    return None if has_nul or len(rows) != len(columns) else (rows, columns, 0)


def _with_quoted_numbers(block: Block, keys: dict[str, Keys]) -> bytes | None:
    """Polars would turn the id 1e3 into "1000", and a list into text. None for the latter."""
    names = [pl.escape_regex(json.dumps(path[-1], ensure_ascii=False)) for path in keys.values()]
    nested_text = rf"{names[0]}{_COLON}[\[{{]"
    number = rf"((?:{'|'.join(names)}){_COLON})({_RESPELT_NUMBER})"
    if not block.series.str.contains(f"{nested_text}|{number}")[0]:
        return block.data
    if block.series.str.contains(nested_text)[0]:
        return None
    return block.series.str.replace_all(number, '${1}"${2}"').cast(pl.Binary)[0]


def _one_by_one(
    block: Block, keys: dict[str, Keys], where: str, skip_bad: bool
) -> tuple[pl.Series, pl.DataFrame, int]:
    rows, cells, bad = [], [], 0
    for number, line in enumerate(block.data.decode().split("\n"), block.line):
        if not line.strip():
            continue
        try:
            cells.append(_record(line, keys))
            rows.append(number)
        except ValueError as error:
            if not skip_bad:
                raise _broken(where, number, error) from None
            bad += 1
    columns = [pl.Series(c, [r[at] for r in cells], pl.String) for at, c in enumerate(keys)]
    return pl.Series("row", rows, pl.Int64), pl.DataFrame(columns), bad


def _parse(line: str) -> dict[str, Any]:
    try:
        parsed = _decode(line.removeprefix("\ufeff"))  # Joined files keep their byte order marks.
    except RecursionError:
        raise ValueError("nested too deeply") from None
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").lower()
        raise ValueError(f"not valid JSON ({cause} at column {error.colno})") from None
    if not isinstance(parsed, dict):
        raise ValueError("not a JSON object")
    return parsed


def _record(line: str, keys: dict[str, Keys]) -> list[str | None]:
    parsed = _parse(line)
    if isinstance(_value_at(parsed, keys["text"]), list | dict):
        raise ValueError(f"{'.'.join(keys['text'])!r} holds a list or object, not text")
    cells: list[str | None] = []
    for path in keys.values():
        value = _value_at(parsed, path)
        if value is not None and not isinstance(value, str):
            exact = _value_at(json.loads(line.removeprefix("\ufeff"), strict=False), path)
            value = json.dumps(exact, ensure_ascii=False)
        cells.append(HALF_A_CHARACTER.sub("\ufffd", value) if value and "\\u" in line else value)
    return cells


def _value_at(value: Any, path: Keys) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _broken(where: str, number: int, error: ValueError) -> UnreadableError:
    return UnreadableError(
        f"{where} {number}: {error}. Each record must be one JSON object. Mend it, or pass over it "
        "with --skip-bad."
    )
