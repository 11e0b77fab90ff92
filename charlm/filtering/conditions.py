"""`--require`: SQL conditions on a document's signals and its record's own fields."""

import re
from collections.abc import Iterable
from itertools import combinations

import numpy as np
import polars as pl

from charlm.errors import InputError

_TEXT_OR_NAME = re.compile(r"""'[^']*'|"([^"]*)"|`([^`]*)`|([^\W\d]\w*)(?!\w|\s*\()""")
_ACROSS_ROWS = re.compile(
    r"(?i)\b(select\b|(avg|count|first|last|max|median|min|over|quantile\w*|std\w*|sum|var\w*)\s*\()"
)
MOST_CASTS = 3


def readable(condition: str) -> str:
    """Only its grammar can be checked before the files' fields are known."""
    if found := _ACROSS_ROWS.search(re.sub("'[^']*'", "", condition)):
        raise ValueError(
            f"a condition looks at one document, so it cannot use {found[0].strip(' (')}"
        )
    try:
        _evaluated(condition, pl.DataFrame())
    except pl.exceptions.PolarsError as error:
        if "sql parser error" in str(error):
            raise ValueError(f"{condition!r} is no SQL condition: {_cause(error)}") from None
    return condition


def names_in(conditions: Iterable[str]) -> set[str]:
    """Every word that could name a column."""
    return {"".join(found) for own in conditions for found in _TEXT_OR_NAME.findall(own)}


def needs_more_than(conditions: list[str], rows: pl.DataFrame) -> bool:
    try:
        met(conditions, rows.clear())
    except InputError:
        return True
    return False


def met(conditions: list[str], rows: pl.DataFrame) -> np.ndarray:
    """Which rows meet all. A condition that comes out null is not met."""
    found = (_with_numbers(condition, rows).fill_null(False).to_numpy() for condition in conditions)
    return np.all(
        [np.ones(len(rows), bool), *(np.broadcast_to(own, len(rows)) for own in found)], 0
    )


def _with_numbers(condition: str, rows: pl.DataFrame) -> pl.Series:
    """A CSV file has only text, so as few text fields as it takes are read as numbers."""
    texts = sorted(names_in([condition]) & set(rows.select(pl.col(pl.String)).columns))
    faults = []
    for names in (own for size in range(MOST_CASTS + 1) for own in combinations(texts, size)):
        numbers = (pl.col(name).str.strip_chars().cast(pl.Float64, strict=False) for name in names)
        try:
            found = _evaluated(condition, rows.with_columns(numbers))
        except pl.exceptions.PolarsError as error:
            faults.append(_cause(error))
            continue
        if found.dtype not in (pl.Boolean, pl.Null):
            raise InputError(f"--require: {condition!r} is neither true nor false. Compare it.")
        return found.cast(pl.Boolean)
    raise InputError(
        f"--require: {condition!r} cannot be worked out: {faults[0]}. Text goes in single "
        f"quotation marks. The columns are: {', '.join(rows.columns[:60])}."
    )


def _evaluated(condition: str, rows: pl.DataFrame) -> pl.Series:
    return rows.sql(f"select ({condition}) as met from self").to_series()


def _cause(error: Exception) -> str:
    return re.split(r"\n|; valid columns", str(error).removeprefix("sql parser error: "))[0]
