"""What the page is made of. Everything here is plain text, except a chart's SVG."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import polars as pl
from markupsafe import Markup

from charlm.store.manifest import Json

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


def without_folders(value: Json) -> Json:
    """An option's value for a page that is sent on, where a path would tell of this machine."""
    if isinstance(value, list):
        return list(map(without_folders, value))
    is_path = isinstance(value, str) and (Path(value).is_absolute() or value.startswith("~"))
    return Path(value).name if is_path else value


def marking(text: str | None, phrase: str) -> Markup | None:
    """With a phrase highlighted in it. Of `a … b`, each word is."""
    words = "|".join(map(re.escape, phrase.split(" … ")))
    parts = re.split(f"(?<![A-Za-z])({words})(?![A-Za-z])", shown(text))
    marked = (
        Markup("<mark>{}</mark>").format(own) if n % 2 else own for n, own in enumerate(parts)
    )
    return Markup("").join(marked) if text else None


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
    if isinstance(value, Markup):
        return value
    text = str(value)
    return text if len(text) <= LONGEST_TEXT else text[:LONGEST_TEXT] + "…"
