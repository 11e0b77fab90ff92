"""Accepted names -> the rows that a network learns from."""

import numpy as np
import polars as pl

from charlm.arrays.ragged import counting_from
from charlm.names.alphabet import Alphabet, Encoded, fold
from charlm.names.architectures import ARCHITECTURES
from charlm.names.options import ArchitectureOptions


def sequences_of(names: pl.DataFrame, options: ArchitectureOptions) -> pl.DataFrame:
    folded = fold(names["name"])
    encoded = Alphabet.of(folded).encode(folded)
    labels = pl.DataFrame([folded, names["split"]])
    if not ARCHITECTURES[options.architecture].reads_windows:
        return labels.with_columns(ids=encoded.to_lists())
    repeated = np.repeat(
        np.arange(names.height), names.get_column("weight", default=names["count"]).to_numpy()
    )
    windows = _windows(encoded.take(repeated), options.window)
    return labels[repeated[windows["owner"].to_numpy()]].hstack(windows.drop("owner"))


def _windows(names: Encoded, window: int) -> pl.DataFrame:
    """Each run of `window` characters, and what follows it. A short name is padded with ends."""
    runs = np.maximum(names.lengths - window, 0) + 1
    owner = np.repeat(np.arange(len(names)), runs)
    first = counting_from(0, runs)
    lengths = names.lengths[owner]
    positions = np.minimum(first[:, None] + np.arange(window + 1), lengths[:, None])
    ids = names.with_ends()
    ids = ids[(names.starts[owner] + owner)[:, None] + positions]  # [runs, window + 1]
    return pl.DataFrame(
        {
            "owner": owner,
            "ids": pl.Series(ids[:, :-1]).arr.to_list(),
            "length": np.minimum(first + window, lengths),
            "next": ids[:, -1],
        }
    )
