"""An HTML page, or each page of a crawl's WET file -> a document."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

import polars as pl
from selectolax.lexbor import LexborHTMLParser
from warcio.archiveiterator import WARCIterator

from charlm.sources.batch import Batch, documents
from charlm.sources.formats.columns import choose, from_columns, without_columns
from charlm.sources.limits import PAGE_BYTES, UnreadableError, check_document
from charlm.sources.options import Request
from charlm.sources.unpack.blocks import Block, read_blocks
from charlm.sources.unpack.streams import damage_reported

_UNSEEN = "head, script, style, noscript, template, svg, iframe, rt, [hidden]"
_ON_THEIR_OWN_LINES = (
    "address, article, aside, blockquote, br, button, caption, dd, details, div, dl, dt, "
    "figcaption, footer, form, h1, h2, h3, h4, h5, h6, header, hr, legend, li, main, nav, ol, "
    "option, p, pre, section, summary, table, td, th, ul"
)
_BREAK = "\u2029"
_WET_COLUMNS = ("text", "url", "date")


def read_html(stream: BinaryIO, name: str, request: Request) -> Iterator[Batch]:
    """The text that a browser shows, with a line for each block."""
    yield from without_columns(name, "a web page", request)
    data, encoding = bytearray(), request.options.encoding
    for block in read_blocks(stream, name, encoding, request.batch_bytes, lenient=True):
        data += block.data
        if len(data) > PAGE_BYTES:
            raise UnreadableError(f"{name} is past the limit of {PAGE_BYTES >> 20} MiB for a page.")
    page = Block(bytes(data), 1)
    tree = LexborHTMLParser(page.data, encoding=not page.is_valid())
    for node in reversed(tree.css(_UNSEEN)):
        node.decompose()
    for node in tree.css("pre"):
        node.inner_html = (node.inner_html or "").replace("\n", _BREAK)
    for node in tree.css(_ON_THEIR_OWN_LINES):
        node.insert_before(_BREAK)
        node.insert_after(_BREAK)
    shown = re.sub(r"[ \t\n\f]+", " ", tree.text())
    if "\ufffd" in shown and not page.is_valid():
        raise UnreadableError(f"{name} is not UTF-8, and names no other encoding. Give --encoding.")
    lines = filter(None, map(str.strip, shown.split(_BREAK)))
    yield Batch(documents(name, [1], ["\n".join(lines)]))


def read_wet(stream: BinaryIO, name: str, request: Request) -> Iterator[Batch]:
    chosen = choose(_WET_COLUMNS, name, request) | {"url": 1}
    chosen |= {"date": 2} if request.whole else {}
    held: list[tuple[str | None, ...]] = []
    size = 0
    for row, page in enumerate(chain(_pages(stream, name), [None])):
        if page is None or size >= request.batch_bytes:
            columns = [pl.Series(c, [p[at] for p in held], pl.String) for c, at in chosen.items()]
            rows = pl.Series(range(row + 1 - len(held), row + 1))
            yield from_columns(name, rows, pl.DataFrame(columns))
            held, size = [], 0
        if page:
            held.append(page)
            size += len(page[0]) + len(page[1] or "")


def _pages(stream: BinaryIO, name: str) -> Iterator[tuple[str, str | None, str | None]]:
    with damage_reported(name, "WET file"):
        for record in (records := WARCIterator(stream, no_record_parse=True)):
            if record.rec_type == "response":
                raise UnreadableError(f"{name} is a WARC file of raw pages. Give its WET file.")
            if record.rec_type == "conversion":
                check_document(record.length, name)
                content, header = record.raw_stream.read(), record.rec_headers.get_header
                if len(content) < record.length:
                    raise EOFError("it ends inside a record")
                text = content.decode(errors="replace").strip("\r\n")
                yield text, header("WARC-Target-URI"), header("WARC-Date")
        if records.err_count:
            raise ValueError("a record is not of its stated length")
