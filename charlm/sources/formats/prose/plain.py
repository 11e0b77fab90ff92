"""Plain text -> one document for each line, paragraph or file."""

from collections.abc import Iterator
from typing import BinaryIO

import polars as pl

from charlm.sources.batch import Batch, documents, no_documents, total_dropped
from charlm.sources.formats.columns import without_columns
from charlm.sources.formats.prose.paragraphs import unwrap
from charlm.sources.formats.prose.wrap_detection import detect
from charlm.sources.limits import check_document
from charlm.sources.options import Request
from charlm.sources.unpack.blocks import SMALL_BYTES, SPACE, Block, read_blocks, with_sample


def read_plain(stream: BinaryIO, name: str, request: Request) -> Iterator[Batch]:
    options = request.options
    yield from without_columns(name, "plain text", request)
    lenient = options.skip_bad and options.document == "line"
    blocks = read_blocks(stream, name, options.encoding, request.batch_bytes, lenient=lenient)
    wrapping = None
    if options.unwrap == "yes" or (options.unwrap == "auto" and options.format != "text"):
        sample, blocks = with_sample(blocks)
        wrapping = detect(sample, is_asked=options.unwrap == "yes")
    bad_rows: list[int] = []
    if lenient:
        blocks = _without_bad_lines(blocks, bad_rows)
    batches = unwrap(blocks, name, wrapping) if wrapping else (_lines(b, name) for b in blocks)
    yield from [_as_one_document(batches, name)] if options.document == "file" else batches
    if any(bad_rows):
        yield no_documents(bad_rows=sum(bad_rows))


def _without_bad_lines(blocks: Iterator[Block], bad_rows: list[int]) -> Iterator[Block]:
    for block, bad in map(Block.without_bad_lines, blocks):
        bad_rows.append(bad)
        yield block


def _lines(block: Block, name: str) -> Batch:
    if len(block.data) >= SMALL_BYTES:
        return Batch(documents(name, *block.lines().get_columns()))
    lines = block.data.decode().split("\n")
    rows = [row for row, line in enumerate(lines, block.line) if line.strip(SPACE)]
    return Batch(documents(name, rows, [lines[row - block.line] for row in rows]))


def _as_one_document(batches: Iterator[Batch], name: str) -> Batch:
    pieces, notes, size = [], [], 0
    for batch in batches:
        notes.append(batch.dropped)
        if len(batch.rows):
            pieces.append(_joined(batch.rows.get_column("text")))
            size += len(pieces[-1].encode())
            check_document(size, f"{name}, under --document file")
    whole = ["\n".join(pieces)] if pieces else []
    return Batch(documents(name, [1] * len(whole), whole), total_dropped(notes))


def _joined(lines: pl.Series) -> str:
    return "\n".join(lines.to_list()) if len(lines) < 1000 else lines.str.join("\n")[0]
