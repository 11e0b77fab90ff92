"""`--export`: a result as text, CSV or a workbook, for people who do not read Parquet."""

import io
import re
from typing import Annotated

import polars as pl
import polars.selectors as cs
from pydantic import AfterValidator, Field

from charlm.errors import InputError
from charlm.storage import UNWRITABLE, location, storage_of

MOST_SHEET_ROWS = 1_048_575
WIDEST_COLUMN = 60
LONGEST_CELL = 32_767
_FORMULA = r"^\s*[=+@-]"


def _usable(path: str | None) -> str | None:
    if path is not None and not path.lower().endswith((".txt", ".csv", ".xlsx")):
        raise ValueError("give a file that ends in .txt, .csv or .xlsx")
    return path


ExportPath = Annotated[
    str | None,
    Field(description="Also write the result to this .txt, .csv or .xlsx file", title="FILE"),
    AfterValidator(_usable),
]


def export(rows: pl.DataFrame, columns: str | list[str], path: str) -> None:
    """A text file gets just `columns`, joined, with one row on each line."""
    rows = rows.with_columns(
        cs.list().cast(pl.List(pl.String)).list.join(" "), cs.temporal().cast(pl.String)
    )
    if path.lower().endswith(".xlsx"):
        content = workbook(rows)
    elif path.lower().endswith(".csv"):
        # Excel takes a file for UTF-8 by its mark, and a cell for text by an apostrophe.
        cells = pl.col(pl.String).str.replace(_FORMULA, "'${0}")
        content = (
            rows.with_columns(cells)
            .rename(_as_text)
            .write_csv(line_terminator="\r\n")
            .encode("utf-8-sig")
        )
    else:
        lines = rows.select(pl.concat_str(columns)).to_series().str.replace_all(r"\r\n?|\n", " ")
        content = "".join(f"{line}\n" for line in lines).encode()
    try:
        storage_of(path).write_whole(location(path), content)
    except UNWRITABLE as error:
        raise InputError(f"--export: cannot write {path}: {error}") from None


def _as_text(heading: str) -> str:
    return f"'{heading}" if re.match(_FORMULA, heading) else heading


def workbook(rows: pl.DataFrame) -> bytes:
    from xlsxwriter import Workbook

    _refuse_what_no_sheet_holds(rows)
    content = io.BytesIO()
    with Workbook(content, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet()
        # Left to itself, the library makes formulas and links of text that looks like them.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        sheet.freeze_panes(1, 0)
        for number, cells in enumerate(rows.head(200).cast(pl.String)):
            widths = [len(cells.name), *cells.str.len_chars().drop_nulls()]
            sheet.set_column(number, number, min(WIDEST_COLUMN, max(widths) + 2))
        sheet.write_row(0, 0, rows.columns)
        for number, row in enumerate(rows.iter_rows(), start=1):
            sheet.write_row(number, 0, row)
    return content.getvalue()


def _refuse_what_no_sheet_holds(rows: pl.DataFrame) -> None:
    advice = "The run is published. Read its table, or export to .txt."
    if rows.height > MOST_SHEET_ROWS:
        raise InputError(f"--export: a sheet holds at most {MOST_SHEET_ROWS:,} rows. {advice}")
    for cells in rows.select(pl.col(pl.String)):
        # Excel counts a character outside the first 65,536, such as an emoji, as two.
        lengths = cells.str.len_chars() + cells.str.count_matches(r"[^\x00-\uffff]")
        for row in (lengths > LONGEST_CELL).arg_true().head(1):
            raise InputError(
                f"--export: `{cells.name}` has {lengths[row]:,} characters in row {row + 1}, and a "
                f"cell holds at most {LONGEST_CELL:,}. {advice}"
            )
