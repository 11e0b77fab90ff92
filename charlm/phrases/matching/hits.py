"""What a search finds, as a shard's figures: for each document, a list in each column."""

import numpy as np
import polars as pl

from charlm.arrays.ragged import as_lists, as_string_lists
from charlm.tokens.pieces import Load
from charlm.tokens.shard import Shard


def shard_of(load: Load, rows: pl.DataFrame, docs: np.ndarray, hits: pl.DataFrame) -> Shard:
    """Takes each hit's document among the load's rows, in order."""
    counts = np.bincount(docs, minlength=len(rows))
    lists = {
        own.name: as_string_lists(own, counts)
        if own.dtype == pl.String
        else as_lists(own.to_numpy(), counts)
        for own in hits
    }
    return Shard.without_text(load, rows, pl.DataFrame(lists))


def hits_in(shard: Shard) -> tuple[pl.DataFrame, pl.DataFrame]:
    """For each hit: its document's columns, and its own."""
    counts = shard.figures.to_series().list.len().to_numpy()
    hits = shard.figures.filter(counts > 0).explode(shard.figures.columns)
    return shard.documents[np.repeat(np.arange(len(counts)), counts)], hits
