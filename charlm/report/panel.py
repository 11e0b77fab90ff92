"""What the page is made of. Everything here is plain text, except a chart's SVG."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

import polars as pl
from markupsafe import Markup

from charlm.store.run import Json

LONGEST_TEXT = 240


@dataclass(frozen=True)
class Panel:
    title: str
    note: str = ""
    chart: Markup | None = None
    rows: list[dict[str, Json]] = field(default_factory=list)
    """A table. A list in a cell is shown as chips."""
    bar: str = ""
    """The column whose values are also drawn as bars."""
    chips: list[str] = field(default_factory=list)
    width: Literal["narrow", "half", "full"] = "half"


def excerpt(column: str) -> pl.Expr:
    """Enough of a text for `shown` to see that it goes on."""
    return pl.col(column).str.head(LONGEST_TEXT + 1)


def shown(value: Json, column: Iterable[Json] = ()) -> str:
    """A value for reading. Numbers that share a column get the same decimals."""
    if value is None:
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        largest = max(abs(other) for other in (value, *column) if isinstance(other, float))
        decimals = 3 if largest < 10 else 2 if largest < 100 else 1
        return f"{value:,.{decimals}f}" if abs(value) < 1e12 else f"{value:.3g}"
    text = str(value)
    return text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + "…"
