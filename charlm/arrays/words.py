"""Several lists of words as one vocabulary."""

import numpy as np
import polars as pl
import pyarrow as pa

from charlm.arrays.compiled import Bytes, Int64s
from charlm.arrays.hashing import StringTable
from charlm.arrays.ragged import cut_strings, spans_of


def dictionary_of(data: Bytes, starts: Int64s, stops: Int64s) -> tuple[pa.Array, np.ndarray]:
    """The different strings in order of first appearance, and each span's place among them."""
    table, places = StringTable.of(data, starts, stops)
    # Copies, since the table's arrays have room for every span to be different.
    return cut_strings(table.data.copy(), table.offsets.copy()), places


def merge_words(lists: list[pa.Array]) -> tuple[pa.Array, list[np.ndarray]]:
    """The different words in order of first appearance, and where each list's words went."""
    words, places = dictionary_of(*spans_of(pa.concat_arrays(lists)))
    return words, np.split(places, np.cumsum([len(own) for own in lists])[:-1])


def byte_order(words: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The rows of different words as they sort, and each word's rank."""
    order = pl.Series(words).arg_sort().to_numpy()
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order), dtype=np.int32)
    return order, ranks


def merge_sorted(lists: list[pa.Array]) -> tuple[pa.Array, list[np.ndarray]]:
    """As `merge_words`, in byte order."""
    words, places = merge_words(lists)
    order, ranks = byte_order(words)
    return words.take(order), [ranks[own] for own in places]
