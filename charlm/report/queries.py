"""A few rows or points from tables of any size, without loading them."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from charlm.phrases.findings.top import scans
from charlm.store.run import Run

ZIPF_POINTS = 120
BINS = 48


def parts(run: Run, table: str) -> list[pl.LazyFrame]:
    return scans(run.files(table))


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
