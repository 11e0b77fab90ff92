"""The best rows of a table of any size, without loading it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl

from charlm.storage import storage_of


def scans(files: list[Path]) -> list[pl.LazyFrame]:
    return [storage_of(file).scan([file]) for file in files]


def top(
    files: list[pl.LazyFrame], by: pl.Expr, count: int, where: pl.Expr, keys: Sequence[str] = ()
) -> pl.DataFrame:
    """The `count` different rows with the largest `by`; for each value of any `keys`.

    Files are read one at a time, the most promising first, until none can add a row.
    """
    peaks = [file.select(by.max()).collect().item() for file in files]
    filled = (number for number, peak in enumerate(peaks) if peak is not None)
    place = pl.int_range(pl.len()).over(keys) if keys else pl.int_range(pl.len())
    best, floor = files[0].clear().collect(), -np.inf
    for number in sorted(filled, key=lambda number: -peaks[number]):
        if peaks[number] <= floor:
            break
        file = files[number].filter(by > floor if floor > -np.inf else by.is_not_null())
        if keys:
            full = (
                best.group_by(keys)
                .agg(floor=by.min(), size=pl.len())
                .filter(size=count)
                .drop("size")
            )
            file = file.join(full.lazy(), keys, "left", nulls_equal=True, maintain_order="left")
            file = file.filter((by > pl.col("floor")).fill_null(True)).drop("floor")
        rows = pl.concat([best, file.collect().filter(where)]).unique(maintain_order=True)
        best = rows.sort(by, descending=True, maintain_order=True).filter(place < count)
        if best.height == count and not keys:
            floor = best.select(by.min()).item()
    return best
