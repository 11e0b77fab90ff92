"""Which reader a stream of unpacked bytes goes to."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import BinaryIO

from charlm.sources.batch import Batch
from charlm.sources.filenames import SERVED_AS_A_PAGE, format_of
from charlm.sources.formats.columns import find_header
from charlm.sources.formats.kinds import NEVER_TEXT, WEB_PAGE, XML, as_text, kind_of, not_text
from charlm.sources.limits import UnreadableError
from charlm.sources.options import Request
from charlm.sources.unpack.streams import peek

Reader = Callable[[BinaryIO, str, Request], Iterator[Batch]]

# Imported on first use, as each brings libraries of its own.
_READERS = {
    "text": "prose.plain.read_plain",
    "html": "prose.pages.read_html",
    "wet": "prose.pages.read_wet",
    "json": "jsonl.read_json",
    "jsonl": "jsonl.read_jsonl",
    "csv": "delimited.read_csv",
    "tsv": "delimited.read_tsv",
    "parquet": "columnar.read_parquet",
    "arrow": "columnar.read_arrow",
    "xlsx": "workbook.read_workbook",
    "brown": "corpora.read_brown",
    "python-docs": "corpora.read_python_docs",
}
_MARKS = {b"PAR1\x15": "parquet", b"ARROW1\0": "arrow", b"\xff" * 4: "arrow", b"WARC/1.": "wet"}
_JSON = re.compile(r'(\[\s*)?\{\s*"[^"\n]*"\s*:|\[\s*"[^"\n]*"\s*,')
_LINE_OF_JSON = re.compile(r'^\s*([][{}"]|[\d.-]+,?$)')
_SEVERAL_CELLS = re.compile(r"\S(\t\S|[,;|](\S| *\d))")


@cache
def reader_for(format: str) -> Reader:
    module, _, function = _READERS[format].rpartition(".")
    return getattr(import_module(f"{__package__}.{module}"), function)


def choose_format(stream: BinaryIO, name: str, declared: str | None, request: Request) -> str:
    if request.options.format != "auto":
        return request.options.format
    start = peek(stream)
    if marked := next((_MARKS[mark] for mark in _MARKS if start.startswith(mark)), None):
        return marked
    format, text = format_of(name) or declared, as_text(start)
    is_named_xml = name.lower().endswith((".xml", ".xml.gz", ".xml.bz2"))
    kind = kind_of(start, text) or (XML if is_named_xml else None)
    could_be_text = format in (None, "text", SERVED_AS_A_PAGE)
    if kind == WEB_PAGE and (format == "html" or (could_be_text and not declared)):
        return "html"
    if kind == WEB_PAGE:
        raise UnreadableError(
            f"{name} is a web page, perhaps a preview or a login. Give the address of the raw "
            "file, or read the page itself with --format html."
        )
    if kind and (could_be_text or kind in NEVER_TEXT):
        raise not_text(name, kind)
    if format and format != "markdown" and not could_be_text:
        return format
    if _JSON.match(text) and _mostly(_LINE_OF_JSON, text):
        return "json"
    return "tsv" if _is_table(text, request) else "text"


@contextmanager
def doubting(format: str, name: str, request: Request) -> Iterator[None]:
    """A file that only begins like JSON may be a text that quotes some."""
    try:
        yield
    except UnreadableError as error:
        if format != "json" or "json" in (request.options.format, format_of(name)):
            raise
        raise UnreadableError(f"{error} If it is plain text, give --format text.") from None


def _mostly(pattern: re.Pattern[str], text: str) -> bool:
    lines = text.splitlines()
    return 2 * sum(map(bool, map(pattern.search, lines))) > sum(map(bool, lines))


def _is_table(text: str, request: Request) -> bool:
    """Whether a file named like text is a table, as spreadsheets save them with tabs."""
    if request.position is not None:
        return True
    if request.lists_names and _mostly(_SEVERAL_CELLS, text):
        return True
    if request.options.column or request.asked_for:
        rows = [re.split(r"[\t,;|]", line.replace('"', "")) for line in text.splitlines()]
    else:
        rows = [line.split("\t") for line in text[:1024].splitlines()[:1] if "\t" in line.strip()]
    return find_header(rows, request.column) is not None
