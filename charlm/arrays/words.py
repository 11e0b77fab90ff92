"""Several lists of words as one vocabulary."""

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc


def dictionary_of(strings: pa.Array) -> pa.DictionaryArray:
    """Each string as a place among the different ones, in order of first appearance."""
    # Arrow hashes strings a third faster when their offsets have 32 bits.
    found = pc.dictionary_encode(strings.cast(pa.string()) if strings.nbytes < 2**31 else strings)
    words = found.dictionary.cast(pa.large_string())
    return pa.DictionaryArray.from_arrays(found.indices, words, safe=False)


def merge_words(lists: list[pa.Array]) -> tuple[pa.Array, list[np.ndarray]]:
    """The different words in order of first appearance, and where each list's words went."""
    merged = dictionary_of(pa.concat_arrays(lists))
    ends = np.cumsum([len(words) for words in lists])
    return merged.dictionary, np.split(merged.indices.to_numpy(), ends[:-1])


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
