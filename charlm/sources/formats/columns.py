"""Choosing a table's text column and carried columns, and making documents of them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import polars as pl

from charlm.sources import limits
from charlm.sources.batch import Batch, counts, documents
from charlm.sources.limits import UnreadableError, check_document
from charlm.sources.options import Request

HEADER_ROWS = 100
"""A header is looked for in this many rows."""

Row = Sequence[str | None]

_IF_PRESENT = " (if present)"
_OWN = ("source", "row", "text")


def carried_name(column: str, reserved: Collection[str]) -> str:
    """What `--meta COLUMN` is called in the rows: `meta_…` if charlm uses the name itself."""
    if header_key(column) == "id":
        return "id"
    return f"meta_{column.strip()}" if header_key(column) in (*_OWN, *reserved) else column.strip()


def where_present(column: str) -> str:
    """As one of `meta`: carried from the files that have it, and no fault in the others."""
    return column + _IF_PRESENT


def required(meta: list[str]) -> list[str]:
    return [column for column in meta if not column.endswith(_IF_PRESENT)]


def optional(meta: list[str]) -> list[str]:
    return ["id", *(c.removesuffix(_IF_PRESENT) for c in meta if c.endswith(_IF_PRESENT))]


def header_key(name: str | None) -> str:
    return " ".join((name or "").split()).casefold()


def find_header(rows: Sequence[Row], column: str) -> int | None:
    """The position of the first row that holds the column's name."""
    wanted, numbered = header_key(column), enumerate(rows[:HEADER_ROWS])
    return next((at for at, row in numbered if wanted in map(header_key, row)), None)


def filled_columns(rows: Sequence[Row]) -> set[int]:
    return {at for row in rows for at, cell in enumerate(row) if cell and cell.strip()}


@dataclass(frozen=True)
class Grid:
    """Where things are in a grid of cells."""

    chosen: dict[str, int]
    """The position of `text` and of each carried column."""
    width: int
    rows_above: int = 0
    """The rows down to the header; 0 for a single column without one."""
    title_rows: int = 0


def locate(rows: Sequence[Row], name: str, request: Request) -> Grid:
    """The grid of a table, from its first rows."""
    options = request.options
    at = find_header(rows, request.column)
    if at is not None:
        if len(rows[at]) > limits.COLUMNS:
            raise UnreadableError(f"{name} has more than the limit of {limits.COLUMNS:,} columns.")
        titles = sum(bool(filled_columns([row])) for row in rows[:at])
        return Grid(choose(rows[at], name, request), len(rows[at]), at + 1, titles)
    filled = filled_columns(rows)
    is_list = len(filled) <= 1 and not options.column
    if is_list and not required(options.meta):
        return Grid({"text": min(filled, default=0)}, max(map(len, rows)))
    likely_header = max(rows, key=lambda row: len(filled_columns([row])))
    raise _no_column(required(options.meta)[0] if is_list else request.column, likely_header, name)


def choose(header: Row, name: str, request: Request) -> dict[str, int]:
    """The position of `text` and of each carried column, by its name in the result."""
    only_column = len(header) == 1 and not request.options.column
    chosen = {"text": 0 if only_column else _position(request.column, header, name)}
    present = [c for c in optional(request.options.meta) if c in map(header_key, header)]
    for column in [*([] if only_column else present), *required(request.options.meta)]:
        carried = carried_name(column, request.reserved)
        if header_key(carried) not in map(header_key, chosen):
            chosen[carried] = _position(column, header, name)
    return chosen


def _position(column: str, header: Row, name: str) -> int:
    alike = [at for at, cell in enumerate(header) if header_key(cell) == header_key(column)]
    found = [at for at in alike if header[at] == column] or alike
    if not found:
        raise _no_column(column, header, name)
    if len(found) > 1:
        raise UnreadableError(f"{name} has {len(found)} columns named {column!r}. Rename one.")
    return found[0]


def _no_column(column: str, header: Row, name: str) -> UnreadableError:
    names = [repr(cell.strip()[:40]) for cell in header if cell and cell.strip()]
    listed = ", ".join(names[:50]) + (", …" if len(names) > 50 else "")
    return UnreadableError(
        f"{name} has no column {column!r}. Its columns are: {listed or 'none'}. "
        "Name the one to read with --column, and any to carry with --meta."
    )


def from_cells(name: str, rows: pl.Series, cells: pl.DataFrame, grid: Grid) -> Batch:
    """Documents from a grid of typed-in text, where padding and empty rows mean nothing."""
    picked = cells.select(_trimmed(pl.nth(at)).alias(column) for column, at in grid.chosen.items())
    if not picked["text"].has_nulls():
        return from_columns(name, rows, picked)
    filled = cells.select(pl.any_horizontal(_trimmed(pl.all()).is_not_null())).to_series()
    return from_columns(name, rows.filter(filled), picked.filter(filled))


def _trimmed(cells: pl.Expr) -> pl.Expr:
    return cells.str.strip_chars().replace("", None)


def from_columns(name: str, rows: pl.Series, columns: pl.DataFrame) -> Batch:
    """Documents from `text` and the carried columns."""
    text = columns["text"]
    if text.estimated_size() > limits.DOCUMENT_BYTES:
        sizes = text.str.len_bytes()
        longest = sizes.arg_max() or 0
        check_document(sizes[longest], f"{name}, row {rows[longest]}")
    if text.str.contains("\r", literal=True).any():
        text = text.str.replace_all("\r\n?", "\n")
    carried = [column for column in columns.get_columns() if column.name != "text"]
    dropped = counts(missing_text=text.null_count())
    return Batch(documents(name, rows, text).hstack(carried), dropped)
