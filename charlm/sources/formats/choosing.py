"""Which reader a stream of unpacked bytes goes to."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from typing import BinaryIO

from charlm.sources.batch import Batch
from charlm.sources.filenames import format_of
from charlm.sources.formats.columns import find_header, required
from charlm.sources.limits import UnreadableError
from charlm.sources.options import Request
from charlm.sources.unpack.streams import peek

Reader = Callable[[BinaryIO, str, Request], Iterator[Batch]]

# Imported on first use, as each brings libraries of its own.
_READERS = {
    "text": "plain.read_plain",
    "jsonl": "jsonl.read_jsonl",
    "csv": "delimited.read_csv",
    "tsv": "delimited.read_tsv",
    "parquet": "parquet.read_parquet",
    "xlsx": "workbook.read_workbook",
    "brown": "corpora.read_brown",
    "python-docs": "corpora.read_python_docs",
}
_PARQUET = b"PAR1\x15"
_NOT_TEXT = {
    _PARQUET: "a Parquet file",
    b"%PDF-": "a PDF",
    b"{\\rtf": "an RTF document",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF89a": "an image",
    b"7z\xbc\xaf": "a 7z archive",
    b"Rar!\x1a": "a RAR archive",
    b"SQLite format 3\0": "a database",
    b"ARROW1\0": "an Arrow file",
    b"mmap lm http://kheafield.com/code": "a KenLM binary",
}
_JSON_OBJECT = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"[^"\n]*"\s*:')


@cache
def reader_for(format: str) -> Reader:
    module, function = _READERS[format].split(".")
    return getattr(import_module(f"{__package__}.{module}"), function)


def choose_format(stream: BinaryIO, name: str, declared: str | None, request: Request) -> str:
    start = peek(stream)
    if start.startswith(_PARQUET):
        return "parquet"
    if kind := binary_kind(start):
        raise not_text(name, kind)
    format = format_of(name) or declared
    if format is None and _JSON_OBJECT.match(start):
        return "jsonl"
    if format in (None, "text") and _has_header(start, request):
        return "tsv"
    return format or "text"


def binary_kind(start: bytes) -> str | None:
    return next((kind for mark, kind in _NOT_TEXT.items() if start.startswith(mark)), None)


def not_text(name: str, kind: str) -> UnreadableError:
    return UnreadableError(
        f"{name} is {kind}, which charlm does not read. Save its content as plain text, CSV or "
        "xlsx, or pass over it with --skip-bad."
    )


def _has_header(start: bytes, request: Request) -> bool:
    """Whether a file named like text is a table, as spreadsheets save them with tabs."""
    options = request.options
    named = options.column or required(options.meta)
    if not named and b"\t" not in start[:256]:
        return False
    # Only a name is looked for, so it is enough to drop what is not UTF-8.
    lines = start[:4096].replace(b"\0", b"").decode("utf-8-sig", errors="ignore").splitlines()
    if named:
        rows = [re.split(r"[\t,;|]", line.replace('"', "")) for line in lines]
    else:
        rows = [line.split("\t") for line in lines[:1] if "\t" in line.strip()]
    return find_header(rows, request.column) is not None
