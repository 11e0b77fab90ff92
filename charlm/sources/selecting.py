"""`--where`: the rows that are wanted."""

import operator
import re
from collections.abc import Collection, Sequence

import polars as pl

from charlm.errors import InputError
from charlm.sources.batch import Batch, counts
from charlm.sources.formats.columns import carried_name, header_key
from charlm.sources.options import Request, conditions

_SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_DATE = "[0-9]{4}(-[0-9]{2}(-[0-9]{2})?)?"


def selected(batch: Batch, request: Request) -> Batch:
    numbered = batch.rows.with_columns(row=pl.int_range(pl.len()))
    rows = matching(numbered, request.options.where, request.reserved)
    dropped = batch.dropped | {"missing_text": rows["text"].null_count()}
    excluded = len(batch.rows) - len(rows)
    return batch.take(rows["row"].to_numpy(), counts(**dropped, excluded_rows=excluded))


def matching(rows: pl.DataFrame, where: Sequence[str], reserved: Collection[str]) -> pl.DataFrame:
    for column, own in conditions(where).items():
        cells = column_of(rows, column, reserved)
        if cells is None:
            return rows.clear()
        different = cells.unique()
        equal = [value for sign, value in own if sign == "="]
        wanted = different.filter(_is_among(different, equal)) if equal else different
        for sign, value in (condition for condition in own if condition[0] != "="):
            wanted = wanted.filter(_compared(wanted, sign, value))
        rows = rows.filter(cells.is_in(wanted.implode()))
    return rows


def _is_among(cells: pl.Series, values: list[str]) -> pl.Series:
    return _plain(cells).is_in(_plain(pl.Series(values)).implode())


def _compared(cells: pl.Series, sign: str, value: str) -> pl.Series:
    """As numbers, or as dates that begin with the year. An empty cell meets no bound."""
    if sign == "!=":
        return ~_is_among(cells, [value])
    cells, value, compare = cells.str.strip_chars().replace("", None), value.strip(), _SIGNS[sign]
    numbers, bound = (own.cast(pl.Float64, strict=False) for own in (cells, pl.Series([value])))
    if bound.count() and numbers.count() == cells.count():
        return compare(numbers, bound[0])
    is_date = cells.str.contains(f"^{_DATE}([T ]|$)")
    if not (is_date.all() and re.fullmatch(_DATE, value)):
        odd = [*cells.filter(numbers.is_null() & ~is_date), *cells.drop_nulls(), ""][0]
        raise InputError(
            f"--where: {sign} compares numbers, or dates such as 2026-03-31, "
            f"but not {odd!r} with {value!r}."
        )
    return compare(cells.str.head(len(value)), value)


def column_of(rows: pl.DataFrame, column: str, reserved: Collection[str]) -> pl.Series | None:
    """A carried column as text, if these rows have it."""
    name = {header_key(n): n for n in rows.columns}.get(header_key(carried_name(column, reserved)))
    if name and rows[name].dtype.is_nested():
        raise InputError(f"The column {column!r} holds no plain values.")
    return rows[name].cast(pl.String).fill_null("") if name else None


def _plain(cells: pl.Series) -> pl.Series:
    """Equal for cells that a reader would not tell apart."""
    visible = cells.str.replace_all(r"\p{Cf}", "").str.normalize("NFC").str.replace_all(r"\s+", " ")
    return visible.str.replace_many({"’": "'", "İ": "i"}).str.strip_chars().str.to_lowercase()
