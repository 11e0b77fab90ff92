"""Dates as people and programs write them -> the periods that they fall in."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

import polars as pl

from charlm.errors import InputError

_MOMENT = pl.col("moment")
PERIODS = {
    "day": ("day", _MOMENT.dt.strftime("%Y-%m-%d")),
    "week": ("day", _MOMENT.dt.strftime("%G-W%V")),
    "month": ("month", _MOMENT.dt.strftime("%Y-%m")),
    "quarter": ("month", pl.format("{}-Q{}", _MOMENT.dt.strftime("%Y"), _MOMENT.dt.quarter())),
    "year": ("year", _MOMENT.dt.strftime("%Y")),
    "decade": ("year", _MOMENT.dt.strftime("%Y").str.replace(r"\d$", "0s")),
}
"""The part that a date must have, and the period's name. Names sort by time."""

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR, _DAY = r"(?<year>[0-9]{4})", r"(?<day>[0-9]{1,2})(?:st|nd|rd|th|\.)?"
_NAMED = rf"(?<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +)?"
_TIME = (
    r"(?:(?:t|,? +(?:at )?)(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::[0-9]{2}(?:[.,][0-9]+)?)? ?"
    r"(?<half>am|pm)? ?(?:z|utc|gmt)?(?:(?<sign>[-+])(?<hours>[0-9]{2}):?(?<minutes>[0-9]{2})?)?)?"
)
_SHAPES = (
    rf"{_YEAR}(?:[-/.](?<month>[0-9]{{1,2}})(?:[-/.]{_DAY}{_TIME})?)?",
    rf"(?<day>[0-9]{{1,2}})\. ?(?<month>[0-9]{{1,2}})\. ?{_YEAR}{_TIME}",
    rf"{_WEEKDAY}(?:{_DAY}[ -])?{_NAMED},?[ -]{_YEAR}{_TIME}",
    rf"{_WEEKDAY}{_NAMED} +{_DAY},? {_YEAR}{_TIME}",
    rf"{_WEEKDAY}{_NAMED} +{_DAY}{_TIME} {_YEAR}",
    rf"{_YEAR}(?<month>[0-9]{{2}})(?<day>[0-9]{{2}})",
    r"(?<seconds>[0-9]{9,10})(?:\.[0-9]+|[0-9]{3})?",
)
_EITHER_WAY = rf"(?<first>[0-9]{{1,2}})[-/](?<second>[0-9]{{1,2}})[-/]{_YEAR}{_TIME}"
_PARTS = ("year", "month", "day", "hour", "minute", "half", "sign", "hours", "minutes", "seconds")

_REMEDY = (
    "Give a column of dates, and say how they are written with --date-format, such as %d/%m/%y."
)

Signs = dict[str, str]
"""A date that must be `day first`, one that must be `month first`, and one that is `open`."""


def signs_of_order(values: pl.Series) -> Signs:
    """Of the dates such as `04/03/2026` among these."""
    parts = _parts(_tidy(values), _EITHER_WAY).with_columns(value=values)
    first, second = (pl.col(name).cast(pl.Int32) for name in ("first", "second"))
    kinds = {"day first": first > 12, "month first": second > 12, "open": first != second}
    return {kind: value for kind, own in kinds.items() for value in parts.filter(own)["value"][:1]}


@dataclass(frozen=True)
class Dates:
    format: str | None = None
    day_first: bool = True

    @classmethod
    def judged(cls, found: list[Signs], period: str) -> Self:
        """A whole column has one order. A year is the same in both."""
        signs = {kind: value for own in reversed(found) for kind, value in own.items()}
        certain = [repr(signs[kind]) for kind in ("day first", "month first") if kind in signs]
        if len(certain) == 2 and PERIODS[period][0] != "year":
            cause = f"the column has both {' and '.join(certain)}. Write its dates one way"
            raise InputError(f"--by: {cause}, or give the right one as --date-format.")
        if "open" in signs and not certain and PERIODS[period][0] != "year":
            mark = "/" if "/" in signs["open"] else "-"
            raise InputError(
                f"--by: in {signs['open']!r}, the day or the month may come first, and no other "
                f"date tells. Give --date-format %d{mark}%m{mark}%Y or %m{mark}%d{mark}%Y."
            )
        return cls(day_first="month first" not in signs)

    def periods(self, values: pl.Series, period: str, documents: pl.DataFrame) -> pl.Series:
        """Times with a zone are taken in UTC. `documents` name the row of a fault."""
        needed, name = PERIODS[period]
        texts = values.cast(pl.String).str.strip_chars().replace("", None)
        different = texts.drop_nulls().unique()
        if self.format and not values.dtype.is_temporal():
            moments = pl.Series(list(map(self._by_format, different)), dtype=pl.Datetime("us"))
        else:
            moments = self._by_shape(_tidy(different), needed)
        names = moments.to_frame("moment").select(name).to_series()
        periods = texts.replace_strict(different, names, default=None, return_dtype=pl.String)
        for bad in (periods.is_null() & texts.is_not_null()).arg_true().head(1):
            remedy = f"It must fit --date-format {self.format}." if self.format else _REMEDY
            raise InputError(
                f"{documents['source'][bad]}, row {documents['row'][bad]}: cannot tell the "
                f"{period} of {texts[bad][:60]!r}. {remedy}"
            )
        return periods

    def _by_format(self, text: str) -> datetime | None:
        with suppress(ValueError, OverflowError, re.error):
            moment = datetime.strptime(text, self.format or "")
            return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
        return None

    def _by_shape(self, texts: pl.Series, needed: str) -> pl.Series:
        order = ("day", "month") if self.day_first else ("month", "day")
        either_way = _EITHER_WAY.replace("first", order[0]).replace("second", order[1])
        moments = pl.Series(dtype=pl.Datetime("us")).extend_constant(None, len(texts))
        for shape in (*_SHAPES, either_way):
            if moments.has_nulls():
                moments = moments.fill_null(_moments(_parts(texts, shape), needed))
        return moments


def _tidy(values: pl.Series) -> pl.Series:
    return values.str.strip_chars().str.replace_all(r"\s", " ").str.to_lowercase()


def _parts(texts: pl.Series, shape: str) -> pl.DataFrame:
    return texts.str.extract_groups(f"^{shape}$").struct.unnest()


def _moments(parts: pl.DataFrame, needed: str) -> pl.Series:
    """Nothing for a date that does not exist, or lacks the `needed` part."""
    absent = {name: pl.lit(None, pl.String) for name in _PARTS if name not in parts.columns}
    number = {name: pl.col(name).cast(pl.Int64, strict=False) for name in _PARTS}
    month = pl.col("month").replace({name: str(n + 1) for n, name in enumerate(_MONTHS)})
    date = pl.concat_str("year", month.fill_null("1"), pl.col("day").fill_null("1"), separator="-")
    afternoon = (pl.col("half") == "pm").cast(pl.Int64)
    hour = (number["hour"] % 12 + 12 * afternoon).fill_null(number["hour"])
    offset = number["hours"] * 60 + number["minutes"].fill_null(0)
    minutes = hour * 60 + number["minute"]
    minutes -= pl.when(pl.col("sign") == "-").then(-offset).otherwise(offset).fill_null(0)
    midnight = date.str.to_datetime("%Y-%m-%d", time_unit="us", strict=False)
    written = midnight + pl.duration(minutes=minutes.fill_null(0))
    counted = (number["seconds"] * 1_000_000).cast(pl.Datetime("us"))
    moment = pl.when(pl.col(needed).is_not_null()).then(written).otherwise(counted)
    return parts.with_columns(**absent).select(moment).to_series()
