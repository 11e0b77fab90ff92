"""`--export`: a result as a text file or a workbook, for people who do not read Parquet."""

import io
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import polars as pl
from pydantic import AfterValidator, Field, ValidationInfo

from charlm.errors import InputError
from charlm.options import flag
from charlm.store.paths import location, unreachable_errors, write_whole

MOST_SHEET_ROWS = 1_048_575
LONGEST_CELL = 32_767


def _usable(path: str | None, earlier: ValidationInfo) -> str | None:
    if path is None:
        return None
    if not path.lower().endswith((".txt", ".xlsx")):
        raise ValueError("give a file that ends in .txt or .xlsx")
    for name, value in earlier.data.items():
        for text in value if isinstance(value, list) else [value]:
            if isinstance(text, str) and _same_file(text, path):
                raise ValueError(f"it would overwrite the file given as {flag(name)}")
    return path


def _same_file(one: str, other: str) -> bool:
    with suppress(OSError, ValueError, RuntimeError):
        return one == other or Path(one).expanduser().samefile(Path(other).expanduser())
    return False


ExportPath = Annotated[
    str | None,
    Field(description="Also write the result to this .txt or .xlsx file"),
    AfterValidator(_usable),
]


def export(rows: pl.DataFrame, column: str, path: str) -> None:
    """Write every column to a workbook, or `column` alone to a text file, one row on each line."""
    if path.lower().endswith(".xlsx"):
        content = _workbook(rows, column)
    else:
        content = "".join(f"{line}\n" for line in rows[column]).encode()
    target = location(path)
    unwritable: tuple[type[Exception], ...] = (IsADirectoryError, *unreachable_errors(target))
    try:
        write_whole(target, content)
    except unwritable as error:
        raise InputError(f"--export: cannot write {path}: {error}") from None


def _workbook(rows: pl.DataFrame, column: str) -> bytes:
    from xlsxwriter import Workbook

    if rows.height > MOST_SHEET_ROWS or (rows[column].str.len_chars() > LONGEST_CELL).any():
        raise InputError(
            f"--export: a sheet holds {MOST_SHEET_ROWS:,} rows and a cell {LONGEST_CELL:,} "
            "characters. Export to .txt."
        )
    lists = pl.col(pl.List(pl.String)).list.join(" ")
    content = io.BytesIO()
    with Workbook(content, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        # Left to itself, the library makes formulas and links of text that looks like them.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.write_row(0, 0, rows.columns)
        for number, row in enumerate(rows.with_columns(lists).iter_rows(), start=1):
            sheet.write_row(number, 0, row)
    return content.getvalue()
