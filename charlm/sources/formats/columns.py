"""Choosing a table's text column and carried columns, and making documents of them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import polars as pl

from charlm.sources import limits
from charlm.sources.batch import Batch, counts, documents, no_documents
from charlm.sources.limits import UnreadableError, check_document
from charlm.sources.options import Request

HEADER_ROWS = 100
"""A header is looked for in this many rows."""
DEEPEST_PATH = 8
CHOOSE_THE_TEXT = (
    " Name the one to read with --column, or without a header count it, as in --column 1."
)

Row = Sequence[str | None]

_OWN = ("source", "row", "text")


def carried_name(column: str, reserved: Collection[str]) -> str:
    """What `--meta COLUMN` is called in the rows: `meta_…` if charlm uses the name itself."""
    if header_key(column) == "id":
        return "id"
    return f"meta_{column.strip()}" if header_key(column) in (*_OWN, *reserved) else column.strip()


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
    header: Row = ()

    def field_names(self) -> list[str]:
        """All different. A column without a heading goes by its position."""
        names: dict[str, None] = {}
        for at, cell in enumerate(self.header or [None] * self.width):
            name = (cell or "").strip() or ("text" if at == self.chosen["text"] else str(at + 1))
            while name in names:
                name += f"_{at + 1}"
            names[name] = None
        return list(names)


def locate(rows: Sequence[Row], name: str, request: Request) -> Grid:
    """The grid of a table, from its first rows."""
    at, width = find_header(rows, request.column), max(map(len, rows))
    if request.position is not None and request.position < width and not _is_numbered(rows):
        # Nothing is a header here, unless it is the usual name.
        above = int(find_header(rows[:1], request.default_column) == 0)
        return Grid(choose([str(n + 1) for n in range(width)], name, request), width, above)
    if at is not None:
        if len(rows[at]) > limits.COLUMNS:
            raise UnreadableError(f"{name} has more than the limit of {limits.COLUMNS:,} columns.")
        titles = sum(bool(filled_columns([row])) for row in rows[:at])
        return Grid(choose(rows[at], name, request), len(rows[at]), at + 1, titles, rows[at])
    filled = filled_columns(rows)
    is_list = len(filled) <= 1 and not request.options.column
    if is_list and not request.needed:
        return Grid({"text": min(filled, default=0)}, width)
    likely_header = max(rows, key=lambda row: len(filled_columns([row])))
    if is_list:
        raise _no_column(request.needed[0], likely_header, name)
    raise _no_column(request.column, likely_header, name, CHOOSE_THE_TEXT)


def _is_numbered(rows: Sequence[Row]) -> bool:
    """Whether the first row is a header of numbers, as pandas writes for unnamed columns."""
    return all((cell or "0").isdigit() for cell in next(filter(any, rows), ()))


def choose(header: Row, name: str, request: Request) -> dict[str, int]:
    """The position of `text` and of each carried column, by its name in the result."""
    only_column = len(header) == 1 and not request.options.column
    chosen = {
        "text": 0 if only_column else _position(request.column, header, name, CHOOSE_THE_TEXT)
    }
    present = [c for c in request.carried if header_key(c) in map(header_key, header)]
    for column in [*([] if only_column else present), *request.needed]:
        carried = carried_name(column, request.reserved)
        if header_key(carried) not in map(header_key, chosen):
            chosen[carried] = _position(column, header, name)
    return chosen


def paths_in(record: Any, above: tuple[str, ...] = ()) -> dict[str, tuple[tuple[str, ...], Any]]:
    """The keys that lead to each value of nested objects, and that value, by a name like `a.b`."""
    own = record.items() if isinstance(record, dict) and len(above) < DEEPEST_PATH else ()
    found = {".".join((*above, key)): ((*above, key), value) for key, value in own}
    for path, value in list(found.values()):
        found |= {k: v for k, v in paths_in(value, path).items() if k not in found}
    return found


def field_at(rows: pl.DataFrame, path: tuple[str, ...]) -> pl.Series:
    return reduce(lambda column, key: column.struct.field(key), path[1:], rows[path[0]])


def without_columns(name: str, kind: str, request: Request, own: Row = ()) -> list[Batch]:
    """For a format that is no table. Among other files, `--column` may be meant for those."""
    named = [request.options.column] if request.options.column else []
    needed = [column for column in request.needed if header_key(column) not in own]
    for column in (named if request.is_alone else []) + needed:
        raise UnreadableError(f"{name} is {kind}, so it has no column {column!r}.")
    return [no_documents(files_without_columns=1)] if named else []


def _position(column: str, header: Row, name: str, advice: str = "") -> int:
    alike = [at for at, cell in enumerate(header) if header_key(cell) == header_key(column)]
    found = [at for at in alike if header[at] == column] or alike
    if not found:
        raise _no_column(column, header, name, advice)
    if len(found) > 1:
        raise UnreadableError(f"{name} has {len(found)} columns named {column!r}. Rename one.")
    return found[0]


def _no_column(column: str, header: Row, name: str, advice: str = "") -> UnreadableError:
    names = [repr(cell.strip()[:40]) for cell in header if cell and cell.strip()]
    listed = ", ".join(names[:50]) + (", …" if len(names) > 50 else "")
    return UnreadableError(
        f"{name} has no column {column!r}. Its columns are: {listed or 'none'}.{advice}"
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
