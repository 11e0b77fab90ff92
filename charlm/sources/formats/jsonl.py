"""JSON Lines -> one document for each object.

Polars parses whole blocks. A block that it refuses is read line by line, to name or skip the fault.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
import polars as pl

from charlm.sources.batch import Batch, counts
from charlm.sources.formats.columns import choose, from_columns, header_key, optional, required
from charlm.sources.limits import UnreadableError
from charlm.sources.options import Request
from charlm.sources.unpack.blocks import SMALL_BYTES, Block, read_blocks, with_sample

# Numbers keep their spelling. NaN is how pandas users come to write a missing value.
_decode = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
).decode
_SURROGATE = re.compile("[\ud800-\udfff]")
_RESPELT_NUMBER = r"-?[0-9]+(?:\.[0-9]+(?:[eE][+-]?[0-9]+)?|[eE][+-]?[0-9]+)|-0"
_COLON = r"[ \t]*:[ \t]*"


def read_jsonl(stream: BinaryIO, name: str, request: Request) -> Iterator[Batch]:
    skip_bad = request.options.skip_bad
    encoding = request.options.encoding
    sample, blocks = with_sample(
        read_blocks(stream, name, encoding, request.batch_bytes, lenient=skip_bad), at_most=None
    )
    if not sample.strip():
        return
    if sample.lstrip().startswith("["):
        raise UnreadableError(
            f"{name} holds a JSON array, not one object on each line. Convert it to JSON Lines, "
            "for example with jq -c '.[]'."
        )
    known = _keys(sample, name, request)
    keys = {column: known[at] for column, at in choose(known, name, request).items()}
    # These may first appear further down.
    unseen = {column: column for column in optional(request.options.meta) if column not in keys}
    keys = {"text": keys["text"], "id": "id", **keys, **unseen}
    for block in blocks:
        block, undecodable = block.without_bad_lines() if skip_bad else (block, 0)
        rows, columns, bad = _at_once(block, keys) or _one_by_one(block, keys, name, skip_bad)
        for column in unseen:
            if keys["text"] == column or columns[column].null_count() == len(columns):
                columns.drop_in_place(column)
        batch = from_columns(name, rows, columns)
        yield Batch(batch.rows, batch.dropped | counts(bad_rows=bad + undecodable))


def _keys(sample: str, name: str, request: Request) -> list[str]:
    """The keys of the first objects, as far as is needed to see the wanted ones."""
    wanted = {header_key(column) for column in (request.column, *required(request.options.meta))}
    keys: dict[str, Any] = {}
    first_fault = None
    for number, line in enumerate(sample.split("\n"), 1):
        try:
            keys |= _parse(line) if line.strip() else {}
        except ValueError as error:
            first_fault = first_fault or _broken(name, number, error)
        if wanted <= set(map(header_key, keys)):
            return list(keys)
    if first_fault and not (keys and request.options.skip_bad):
        raise first_fault
    return list(keys)


def _at_once(block: Block, keys: dict[str, str]) -> tuple[pl.Series, pl.DataFrame, int] | None:
    if len(block.data) < SMALL_BYTES:
        return None
    data = _with_quoted_numbers(block, keys)
    if data is None:
        return None
    try:
        parsed = pl.read_ndjson(data, schema=dict.fromkeys(keys.values(), pl.String))
    except (pl.exceptions.PolarsError, OSError):
        return None
    columns = pl.DataFrame([parsed[key].alias(column) for column, key in keys.items()])
    rows = pl.Series(np.arange(block.line, block.line + block.line_count))
    if len(rows) != len(columns):
        rows = block.lines()["row"]
    # Polars reads half an emoji, left by a careless cut, as NUL.
    has_nul = any(column.str.contains("\0", literal=True).any() for column in columns)
    return None if has_nul or len(rows) != len(columns) else (rows, columns, 0)


def _with_quoted_numbers(block: Block, keys: dict[str, str]) -> bytes | None:
    """Polars would turn the id 1e3 into "1000", and a list into text. None for the latter."""
    text, *_ = names = [pl.escape_regex(json.dumps(k, ensure_ascii=False)) for k in keys.values()]
    nested_text = rf"{text}{_COLON}[\[{{]"
    number = rf"((?:{'|'.join(names)}){_COLON})({_RESPELT_NUMBER})"
    if not block.series.str.contains(f"{nested_text}|{number}")[0]:
        return block.data
    if block.series.str.contains(nested_text)[0]:
        return None
    return block.series.str.replace_all(number, '${1}"${2}"').cast(pl.Binary)[0]


def _one_by_one(
    block: Block, keys: dict[str, str], name: str, skip_bad: bool
) -> tuple[pl.Series, pl.DataFrame, int]:
    rows, records, bad = [], [], 0
    for number, line in enumerate(block.data.decode().split("\n"), block.line):
        if not line.strip():
            continue
        try:
            records.append(_record(line, keys))
            rows.append(number)
        except ValueError as error:
            if not skip_bad:
                raise _broken(name, number, error) from None
            bad += 1
    columns = [pl.Series(c, [r[at] for r in records], pl.String) for at, c in enumerate(keys)]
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


def _record(line: str, keys: dict[str, str]) -> list[str | None]:
    parsed = _parse(line)
    if isinstance(parsed.get(keys["text"]), list | dict):
        raise ValueError(f"{keys['text']!r} holds a list or object, not text")
    cells: list[str | None] = []
    for key in keys.values():
        value = parsed.get(key)
        if value is not None and not isinstance(value, str):
            exact = json.loads(line.removeprefix("\ufeff"), strict=False)[key]
            value = json.dumps(exact, ensure_ascii=False)
        cells.append(_SURROGATE.sub("\ufffd", value) if value and "\\u" in line else value)
    return cells


def _broken(name: str, line: int, error: ValueError) -> UnreadableError:
    return UnreadableError(
        f"{name}, line {line}: {error}. JSON Lines holds one object on each line. Mend the line, "
        "or pass over it with --skip-bad."
    )
