"""CSV and TSV -> one document for each row.

Polars parses blocks that are quoted by the book. From the first that is not, the csv module takes
over: it reads stray quotation marks as a spreadsheet does, and finds the row at fault.
"""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import BinaryIO

import numpy as np
import polars as pl
import pyarrow as pa

from charlm.sources.batch import Batch, counts, no_documents
from charlm.sources.formats.columns import Grid, from_cells, from_columns
from charlm.sources.formats.dialect import Dialect, inspect
from charlm.sources.formats.rewind import Lines
from charlm.sources.limits import UnreadableError
from charlm.sources.options import Request
from charlm.sources.records.originals import Originals
from charlm.sources.records.raw_lines import RawLines
from charlm.sources.unpack.blocks import SMALL_BYTES, SPACE, Block, as_utf8, blocks_of, with_sample

_UNDECODED = re.compile("[\udc80-\udcff]")


def read_tsv(stream: BinaryIO, name: str, request: Request) -> Iterator[Batch]:
    return read_csv(stream, name, request, usual_separator="\t")


def read_csv(
    stream: BinaryIO, name: str, request: Request, usual_separator: str = ","
) -> Iterator[Batch]:
    raw, chunks = RawLines(), as_utf8(stream, name, request.options.encoding, request.batch_bytes)
    chunks = raw.noting(chunks) if request.whole else chunks
    sample, blocks = with_sample(blocks_of(chunks, name, lenient=request.options.skip_bad))
    if not sample.strip():
        return
    dialect, grid, lines_above = inspect(sample, usual_separator, name, request)
    if grid.title_rows:
        yield no_documents(title_rows=grid.title_rows)
    head = raw.mark + b"".join(raw.between(1, lines_above + 1))
    table = _RowReader(name, dialect, grid, request, raw, head, next_row=grid.rows_above + 1)
    yield from table.read(_after_line(blocks, lines_above))


def _after_line(blocks: Iterator[Block], line: int) -> Iterator[Block]:
    for block in blocks:
        if block.line > line:
            yield block
        elif rest := block.data.split(b"\n", line + 1 - block.line)[-1]:
            yield Block(rest, line + 1)


@dataclass
class _RowReader:
    name: str
    dialect: Dialect
    grid: Grid
    request: Request
    raw: RawLines
    head: bytes
    next_row: int

    def read(self, blocks: Iterator[Block]) -> Iterator[Batch]:
        rest = Block(b"", 0)
        for block in blocks:
            if rest.data:
                block = Block(rest.data + block.data, rest.line)
            whole, rest = _whole_rows(block) if self.dialect.quoted else (block, rest)
            cells = self._at_once(whole)
            if cells is None:
                rest = block
                break
            rows = pl.Series(np.arange(self.next_row, self.next_row + len(cells)))
            self.next_row += len(cells)
            yield from_cells(self.name, rows, cells, self.grid)
        if rest.data:
            yield from self._one_by_one(Lines(chain([rest], blocks), rest.line, self.name))

    def _at_once(self, block: Block) -> pl.DataFrame | None:
        dialect = self.dialect
        # Only the csv module tells which lines a row has.
        if self.request.whole or len(block.data) < SMALL_BYTES or not block.is_valid():
            return None
        has_quotes = dialect.quoted and b'"' in block.data
        if has_quotes and not dialect.is_well_quoted(block.series):
            return None
        # A header of our own fixes the width, and keeps text from being taken for a zlib stream.
        header = dialect.separator.join(map(str, range(self.grid.width))) + "\n"
        try:
            cells = pl.read_csv(
                header.encode() + block.data,
                separator=dialect.separator,
                quote_char='"' if has_quotes else None,
                infer_schema=False,
                truncate_ragged_lines=False,
            )
        except pl.exceptions.PolarsError:
            return None
        spans_lines = has_quotes and dialect.may_have_strays and len(cells) < block.line_count
        holds_rows = pl.any_horizontal(pl.all().str.contains(r"\n.*\t|\t.*\n")).any()
        return None if spans_lines and cells.select(holds_rows).item() else cells

    def _one_by_one(self, lines: Lines) -> Iterator[Batch]:
        found: dict[int, list[str]] = {}
        written: list[list[bytes]] = []
        bad = size = 0
        for row, cells in enumerate(self._records(lines), self.next_row):
            if cells is None:
                bad += 1
            elif "".join(cells).strip(SPACE):
                found[row] = cells
                if self.request.whole:
                    written.append(self.raw.between(lines.record_line, lines.next_line))
            if (size := size + lines.record_size) >= self.request.batch_bytes:
                yield self._batch(found, written, bad)
                found, written, bad, size = {}, [], 0, 0
                self.raw.forget(before=lines.next_line)
        yield self._batch(found, written, bad)

    def _records(self, lines: Lines) -> Iterator[list[str] | None]:
        """Each row's cells; None for a row that is skipped."""
        dialect = self.dialect
        reader = dialect.reader(lines, strict=True)
        while True:
            lines.start_record()
            try:
                cells = next(reader, None)
                if dialect.may_have_strays and self._are_rows(lines.record):
                    cells = lines.keep_first_only().split("\t")
            except csv.Error:
                first = lines.keep_first_only()
                if not dialect.forgives_quotes:
                    self._fault(lines, "a quoted cell is not closed where it ends")
                    yield None
                    continue
                cells = first.split(dialect.separator)
            if cells is None:
                return
            yield cells if self._is_sound(cells, lines) else None

    def _are_rows(self, lines: list[str]) -> bool:
        """Whether two stray quotation marks have made one row of lines that each are one."""
        tabs = {line.count("\t") for line in lines if line}
        return len(lines) > 1 and tabs == {self.grid.width - 1} != {0} and lines[-1][0] != "\t"

    def _is_sound(self, cells: list[str], lines: Lines) -> bool:
        width = self.grid.width
        if len(cells) > width and any(map(str.strip, cells[width:])):
            self._fault(lines, f"{len(cells)} cells in a table of {width} columns")
            return False
        return not (self.request.options.skip_bad and any(map(_UNDECODED.search, cells)))

    def _fault(self, lines: Lines, cause: str) -> None:
        if not self.request.options.skip_bad:
            raise UnreadableError(
                f"{self.name}, line {lines.record_line}: {cause}. Put a cell that holds "
                f'{self.dialect.separator!r} or " in quotation marks and double those inside it, '
                "or pass over the row with --skip-bad."
            )

    def _batch(self, found: dict[int, list[str]], written: list[list[bytes]], bad: int) -> Batch:
        columns = [
            pl.Series(column, [_cell(cells, at) for cells in found.values()], pl.String)
            for column, at in self.grid.chosen.items()
        ]
        rows = pl.Series("row", list(found), pl.Int64)
        batch = from_columns(self.name, rows, pl.DataFrame(columns))
        batch.dropped |= counts(bad_rows=bad)
        if self.request.whole:
            batch.originals = [self._originals(list(found.values()), written)]
        return batch

    def _originals(self, rows: list[list[str]], written: list[list[bytes]]) -> Originals:
        rows = list(map(self.dialect.untouched, rows, written, strict=True))
        fields = {
            name: pa.array(["".join(row[at : at + 1]) or None for row in rows], pa.string())
            for at, name in enumerate(self.grid.field_names())
        }
        return Originals(
            self.name, "csv", pa.table(fields), list(map(b"".join, written)), self.head
        )


def _cell(cells: list[str], at: int) -> str | None:
    return cells[at].strip(SPACE) or None if at < len(cells) else None


def _whole_rows(block: Block) -> tuple[Block, Block]:
    """Cut a block that ends inside a quoted cell at the start of that cell's row."""
    data = block.data
    end = len(data)
    quotes = np.count_nonzero(np.frombuffer(data, np.uint8) == ord('"'))
    while quotes % 2:
        start = data.rfind(b"\n", 0, data.rfind(b'"', 0, end)) + 1
        quotes -= data.count(b'"', start, end)
        end = start
    whole = Block(data[:end], block.line)
    return whole, Block(data[end:], block.line + whole.line_count)
