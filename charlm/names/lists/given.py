"""Names in memory -> rows, as `read_list` gives them."""

from collections.abc import Iterable

import polars as pl

from charlm.errors import InputError
from charlm.names.alphabet import tidy
from charlm.runtime.workers import refuse_forked_process
from charlm.text.segments import as_strings


def as_rows(names: Iterable[str], argument: str) -> pl.DataFrame:
    refuse_forked_process()
    try:
        given = pl.Series("name", as_strings(names), pl.String)
    except InputError as error:
        raise InputError(f"{argument}: give a list of strings. {error}") from None
    rows = pl.DataFrame([tidy(given).fill_null("")]).with_row_index("row", offset=1)
    return rows.with_columns(source=pl.lit(argument))


def as_column(values: Iterable[object], argument: str, rows: pl.DataFrame) -> pl.Series:
    """A value for each of the rows, as the text that a file would hold."""
    cells = ["" if _is_missing(value) else str(value) for value in values]
    if isinstance(values, str) or len(cells) != rows.height:
        raise InputError(f"{argument}: give a list with one value for each name.")
    return tidy(pl.Series(cells, dtype=pl.String))


def _is_missing(value: object) -> bool:
    return not isinstance(value, str) and str(value) in ("None", "nan", "<NA>")
