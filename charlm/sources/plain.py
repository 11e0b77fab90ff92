"""Plain text -> one document for each line, paragraph or file."""

from collections.abc import Iterator
from typing import BinaryIO

import polars as pl

from charlm.sources.batch import Batch, counts, documents, merge
from charlm.sources.blocks import SMALL_BYTES, Block, read_blocks, with_sample
from charlm.sources.limits import UnreadableError, check_document
from charlm.sources.options import Request
from charlm.sources.wrapping import Wrapping, detect


def read_plain(stream: BinaryIO, name: str, request: Request) -> Iterator[Batch]:
    options = request.options
    if options.meta:
        raise UnreadableError(f"{name} is plain text, so it has no column {options.meta[0]!r}.")
    lenient = options.skip_bad and options.document == "line"
    blocks = read_blocks(stream, name, options.encoding, request.batch_bytes, lenient=lenient)
    wrapping = None
    if options.unwrap != "no":
        sample, blocks = with_sample(blocks)
        wrapping = detect(sample) or (Wrapping() if options.unwrap == "yes" else None)
    cleaned = (block.without_bad_lines() if lenient else (block, 0) for block in blocks)
    if wrapping:
        batches = _unwrapped(cleaned, name, wrapping)
    else:
        batches = (Batch(_lines(block, name), counts(bad_rows=bad)) for block, bad in cleaned)
    return _as_one_document(batches, name) if options.document == "file" else batches


def _lines(block: Block, name: str) -> pl.DataFrame:
    if len(block.data) >= SMALL_BYTES:
        return documents(name, *block.lines().get_columns())
    lines = block.data.decode().split("\n")
    rows = [row for row, line in enumerate(lines, block.line) if line.strip()]
    return documents(name, rows, [lines[row - block.line] for row in rows])


def paragraphs(text: str, wrapping: Wrapping, first_row: int = 1) -> dict[int, str]:
    """Each paragraph as one line, by the row that it starts in."""
    found: dict[int, list[str]] = {}
    pieces: list[str] = []
    previous = ""
    for row, line in enumerate(text.split("\n"), first_row):
        if piece := line.strip():
            if not wrapping.joins(previous, line):
                pieces = found[row] = []
            pieces.append(piece)
        previous = line
    return {row: " ".join(pieces) for row, pieces in found.items()}


def _paragraphs(block: Block, name: str, wrapping: Wrapping) -> pl.DataFrame:
    if len(block.data) < SMALL_BYTES or wrapping.width:
        found = paragraphs(block.data.decode(), wrapping, block.line)
        return documents(name, list(found), list(found.values()))
    # Rows that follow each other keep their distance from their position.
    paragraph = (pl.col("row") - pl.int_range(pl.len())).set_sorted()
    joined = (
        block.lines()
        .with_columns(pl.col("text").str.strip_chars(), paragraph=paragraph)
        .group_by("paragraph", maintain_order=True)
        .agg(pl.col("row").first(), "text")
    )
    return documents(name, joined["row"], joined["text"].list.join(" "))


def _unwrapped(
    blocks: Iterator[tuple[Block, int]], name: str, wrapping: Wrapping
) -> Iterator[Batch]:
    """Paragraphs. A block's are held back until it is known where the last of them ends."""
    held: Batch | None = None
    overflow: list[str] = []
    size = 0
    last_line = ""
    dropped = {"unwrapped_files": 1}
    for block, bad in blocks:
        rows = _paragraphs(block, name, wrapping)
        data = block.data
        if held and wrapping.joins(last_line, data[: data.find(b"\n")].decode()) and len(rows):
            overflow.append(rows["text"][0])
            rows = rows.slice(1)
            size += len(overflow[-1].encode()) + 1
            check_document(size, f"{name}, the paragraph at line {held.rows['row'][-1]}")
        last_line = data[data.rfind(b"\n", 0, -1) + 1 :].decode()
        if bad:
            dropped["bad_rows"] = dropped.get("bad_rows", 0) + bad
        if len(rows):
            if held:
                yield _extended(held, overflow)
            held, overflow, size, dropped = Batch(rows, dropped), [], 0, {}
    if held:
        yield _extended(held, overflow)
    if dropped:
        yield Batch(documents(name, [], []), dropped)


def _extended(batch: Batch, overflow: list[str]) -> Batch:
    if not overflow:
        return batch
    name, row, text = batch.rows.row(-1)
    last = documents(name, [row], [" ".join([text, *overflow])])
    return Batch(batch.rows.head(-1).vstack(last), batch.dropped)


def _as_one_document(batches: Iterator[Batch], name: str) -> Iterator[Batch]:
    pieces: list[str] = []
    notes = []
    size = 0
    for batch in batches:
        lines = batch.rows["text"]
        if len(lines):
            pieces.append(
                "\n".join(lines.to_list()) if len(lines) < 1000 else lines.str.join("\n")[0]
            )
            size += len(pieces[-1].encode())
            check_document(size, f"{name}, under --document file")
        if batch.dropped:
            notes.append(Batch(documents(name, [], []), batch.dropped))
    whole = documents(name, [1], ["\n".join(pieces)]) if pieces else documents(name, [], [])
    yield Batch(whole, merge(notes).dropped if notes else {})
