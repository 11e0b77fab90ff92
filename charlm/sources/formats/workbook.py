"""An xlsx workbook -> one document for each row of a sheet."""

import re
from collections.abc import Iterator
from typing import BinaryIO
from zipfile import ZipFile

import fastexcel
import numpy as np
import polars as pl

from charlm.sources import limits
from charlm.sources.batch import Batch, no_documents
from charlm.sources.formats.columns import HEADER_ROWS, find_header, from_cells, header_key, locate
from charlm.sources.limits import MIB, UnreadableError
from charlm.sources.options import Request
from charlm.sources.records.originals import Originals
from charlm.sources.unpack.streams import damage_reported

_COVER_ROWS = 4
_MIDNIGHT = r"^(\d{4}-\d\d-\d\d) 00:00:00$"
_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s(?:[^<>]*\s)?r=["']([A-Z]+)(\d+)[^<>]*(?<!/)>""")
_SHARED_STRING = re.compile(rb"<(?:\w+:)?si[\s/>]")
_USE_OF_SHARED = re.compile(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,9})<""")


def read_workbook(stream: BinaryIO, name: str, request: Request) -> Iterator[Batch]:
    with damage_reported(name, "workbook"):
        _check_size(ZipFile(stream), name)
        stream.seek(0)
        title, cells = _sheet(fastexcel.read_excel(stream.read()), name, request)
    if cells.is_empty():
        return
    grid = locate(cells.head(HEADER_ROWS).rows(), f"{name}, sheet {title!r},", request)
    if grid.title_rows:
        yield no_documents(title_rows=grid.title_rows)
    # A date without a time reads as it does in a CSV file.
    cells = cells.select(pl.all().str.replace(_MIDNIGHT, "${1}"))
    step = max(1, int(len(cells) * request.batch_bytes / (cells.estimated_size() + 1)))
    for start in range(grid.rows_above, len(cells), step):
        part = cells.slice(start, step)
        batch = from_cells(name, pl.Series(np.arange(len(part)) + start + 1), part, grid)
        if request.whole:
            fields = cells[batch.rows["row"] - 1].to_arrow().rename_columns(grid.field_names())
            batch.originals = [Originals(name, "xlsx", fields)]
        yield batch


def _sheet(book: fastexcel.ExcelReader, name: str, request: Request) -> tuple[str, pl.DataFrame]:
    wanted = request.options.sheet
    listed = ", ".join(map(repr, book.sheet_names))
    titles = [t for t in book.sheet_names if not wanted or header_key(t) == header_key(wanted)]
    loaded = (book.load_sheet(t, header_row=None, skip_rows=0, dtypes="string") for t in titles)
    sheets = ((s.name, s.to_polars()) for s in loaded if wanted or s.visible == "visible")
    first = next(sheets, None)
    if first is None:
        raise UnreadableError(f"{name} has no sheet {wanted!r}. Its sheets are: {listed}.")
    if not _has_header(first[1], request):
        # A cover sheet must not pass for a list without a header.
        for title, cells in sheets:
            if _has_header(cells, request) or len(first[1]) < min(_COVER_ROWS, len(cells)):
                raise UnreadableError(
                    f"{name}: the first sheet has no column {request.column!r}. Choose one of "
                    f"{listed} with --sheet, such as --sheet {title!r}."
                )
    return first


def _has_header(cells: pl.DataFrame, request: Request) -> bool:
    return find_header(cells.head(HEADER_ROWS).rows(), request.column) is not None


def _check_size(archive: ZipFile, name: str) -> None:
    """A sheet is loaded as a full grid of strings, which a tiny file can make enormous."""
    members = archive.infolist()
    _check_bytes(sum(member.file_size for member in members), name)
    shared = [0]
    # Reading each part here also proves that its stated size is true.
    for member in sorted(members, key=lambda member: "sharedStrings" not in member.filename):
        with archive.open(member) as part:
            xml = part.read(member.file_size + 1)
        if "sharedStrings" in member.filename:
            shared = [len(string) for string in _SHARED_STRING.split(xml)[1:]] or [0]
        elif b"sheetData" in xml:
            _check_grid(xml, name)
            if max(shared) * len(xml) // 20 > limits.WORKBOOK_BYTES:
                uses = (int(use[1]) for use in _USE_OF_SHARED.finditer(xml))
                _check_bytes(sum(shared[use] for use in uses if use < len(shared)), name)


def _check_bytes(size: int, name: str) -> None:
    if size > limits.WORKBOOK_BYTES:
        raise UnreadableError(
            f"{name}: expands past the limit of {limits.WORKBOOK_BYTES // MIB} MiB for a workbook. "
            "Save the sheet as CSV."
        )


def _check_grid(xml: bytes, name: str) -> None:
    letters = set()
    height = 0
    for cell in _FILLED_CELL.finditer(xml):
        letters.add(cell[1])
        height = max(height, int(cell[2]))
    width = 0
    for letter in max(letters, key=lambda column: (len(column), column), default=b""):
        width = width * 26 + letter - ord("A") + 1
    if width * height > limits.WORKBOOK_CELLS:
        raise UnreadableError(
            f"{name}: a sheet of {height:,} rows by {width:,} columns is past the limit of "
            f"{limits.WORKBOOK_CELLS:,} cells. Delete any stray cells, or save it as CSV."
        )
