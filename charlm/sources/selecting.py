"""`--where`: the rows that are wanted."""

from collections.abc import Collection, Sequence

import polars as pl

from charlm.errors import InputError
from charlm.sources.batch import Batch, counts
from charlm.sources.formats.columns import carried_name, header_key
from charlm.sources.options import Request, conditions


def selected(batch: Batch, request: Request) -> Batch:
    numbered = batch.rows.with_columns(row=pl.int_range(pl.len()))
    rows = matching(numbered, request.options.where, request.reserved)
    dropped = batch.dropped | {"missing_text": rows["text"].null_count()}
    excluded = len(batch.rows) - len(rows)
    return batch.take(rows["row"].to_numpy(), counts(**dropped, excluded_rows=excluded))


def matching(rows: pl.DataFrame, where: Sequence[str], reserved: Collection[str]) -> pl.DataFrame:
    for column, values in conditions(where).items():
        cells = column_of(rows, column, reserved)
        if cells is None:
            return rows.clear()
        different = cells.unique()
        wanted = different.filter(_plain(different).is_in(_plain(pl.Series(values)).implode()))
        rows = rows.filter(cells.is_in(wanted.implode()))
    return rows


def column_of(rows: pl.DataFrame, column: str, reserved: Collection[str]) -> pl.Series | None:
    """A carried column as text, if these rows have it."""
    name = {header_key(n): n for n in rows.columns}.get(header_key(carried_name(column, reserved)))
    if name and rows[name].dtype.is_nested():
        raise InputError(f"--where: column {column!r} holds no plain values.")
    return rows[name].cast(pl.String).fill_null("") if name else None


def _plain(cells: pl.Series) -> pl.Series:
    """Equal for cells that a reader would not tell apart."""
    visible = cells.str.replace_all(r"\p{Cf}", "").str.normalize("NFC").str.replace_all(r"\s+", " ")
    return visible.str.replace_many({"’": "'", "İ": "i"}).str.strip_chars().str.to_lowercase()
