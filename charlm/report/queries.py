"""A few rows or points from tables of any size, without loading them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from charlm.storage import storage_of
from charlm.store.run import Run

ZIPF_POINTS = 120
BINS = 48


def parts(run: Run, table: str) -> list[pl.LazyFrame]:
    return [storage_of(file).scan([file]) for file in run.files(table)]


def top(
    files: list[pl.LazyFrame], by: pl.Expr, count: int, where: pl.Expr, groups: int = 0
) -> pl.DataFrame:
    """The `count` different rows with the largest `by`; for each `group`, if there are `groups`.

    Files are read one at a time, the most promising first, until none can add a row.
    """
    peaks = [file.select(by.max()).collect().item() for file in files]
    filled = (number for number, peak in enumerate(peaks) if peak is not None)
    place = pl.int_range(pl.len()).over("group") if groups else pl.int_range(pl.len())
    best, floor = files[0].clear().collect(), -np.inf
    for number in sorted(filled, key=lambda number: -peaks[number]):
        if peaks[number] <= floor:
            break
        file = files[number].filter(by > floor if floor > -np.inf else by.is_not_null())
        rows = pl.concat([best, file.collect().filter(where)]).unique(maintain_order=True)
        best = rows.sort(by, descending=True, maintain_order=True).filter(place < count)
        if best.height == count * max(1, groups):
            floor = best.select(by.min()).item()
    return best


def leading_groups(rows: pl.LazyFrame, by: pl.Expr) -> pl.Series:
    """Every `group`, that with the largest `by` first."""
    groups = rows.group_by("group").agg(size=by).sort("size", "group", descending=[True, False])
    return groups.collect()["group"]


def zipf(vocabulary: pl.LazyFrame) -> tuple[np.ndarray, np.ndarray]:
    """Ranks that are evenly spaced on a logarithmic axis, and the count at each."""
    spectrum = vocabulary.group_by("count").len().sort("count", descending=True).collect()
    last_ranks = np.cumsum(spectrum["len"].to_numpy(), dtype=np.int64)
    ranks = np.unique(np.geomspace(1, last_ranks[-1], ZIPF_POINTS).round().astype(np.int64))
    return ranks, spectrum["count"].to_numpy()[np.searchsorted(last_ranks, ranks)]


@dataclass(frozen=True)
class Histogram:
    edges: np.ndarray
    """[BINS + 1]"""
    counts: dict[str, np.ndarray]
    """[BINS] for each layer."""


def histogram(rows: pl.LazyFrame, value: pl.Expr, layer: pl.Expr) -> Histogram | None:
    """Equal bins from the least finite value to the greatest, or nothing if there is none."""
    rows = rows.select(value=value, layer=layer).filter(pl.col("value").is_finite())
    low, high = rows.select(low=pl.min("value"), high=pl.max("value")).collect().row(0)
    if low is None:
        return None
    if high - low < 1e-6:
        low, high = low - 0.5, high + 0.5
    bin_ = ((pl.col("value") - low) / (high - low) * BINS).cast(pl.Int64).clip(0, BINS - 1)
    counts: dict[str, np.ndarray] = {}
    for name, number, size in rows.group_by("layer", bin=bin_).len().sort("layer").collect().rows():
        counts.setdefault(name, np.zeros(BINS, np.int64))[number] = size
    return Histogram(np.linspace(low, high, BINS + 1), counts)
