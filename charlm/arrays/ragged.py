"""Ragged arrays: many spans of different lengths, end to end in one array."""

from itertools import accumulate

import numpy as np
import polars as pl
import pyarrow as pa

from charlm.arrays.compiled import Bytes, Floats, Int32s, Int64s, kernel


def offsets_of(lengths: np.ndarray, dtype: type = np.int64) -> np.ndarray:
    """[spans + 1] Where each span starts, and where the last one ends: a running total."""
    offsets: np.ndarray = np.zeros(len(lengths) + 1, dtype)
    offsets[1:] = lengths
    return np.cumsum(offsets, out=offsets, dtype=dtype)


def counting_from(starts: np.ndarray | int, lengths: np.ndarray) -> np.ndarray:
    """For each span: its start, its start + 1, and so on. From 0, an item's place in its span."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


@kernel
def sums_over(values: Floats, places: Int32s, lengths: Int64s) -> Floats:
    """For each span of `places`, the sum of the values there."""
    sums, first = np.empty(len(lengths)), 0
    for span in range(len(lengths)):
        total = 0.0
        for at in range(first, first + lengths[span]):
            total += values[np.uint32(places[np.uint64(at)])]
        sums[span] = total
        first += lengths[span]
    return sums


def is_list(dtype: pa.DataType) -> bool:
    return bool(pa.types.is_list(dtype) or pa.types.is_large_list(dtype))


def as_lists(items: pa.Array | np.ndarray, lengths: np.ndarray) -> pa.Array:
    return pa.LargeListArray.from_arrays(offsets_of(lengths), items)


def as_string_lists(strings: pl.Series, lengths: np.ndarray) -> pl.Series:
    # As views, which spares a copy.
    views = strings.rechunk().to_arrow(compat_level=pl.CompatLevel.newest())
    return pl.Series(as_lists(views, lengths))


def cut_strings(data: bytes | np.ndarray, offsets: np.ndarray) -> pa.Array:
    """They share the bytes, so that even a huge one is not copied."""
    return pa.LargeStringArray.from_buffers(len(offsets) - 1, *map(pa.py_buffer, (offsets, data)))


def strings_between(data: Bytes, starts: Int64s, stops: Int64s) -> pa.Array:
    """Copies of spans, which may overlap."""
    offsets = offsets_of(stops - starts)
    return cut_strings(_copied(data, starts, offsets), offsets)


@kernel
def _copied(data: Bytes, starts: Int64s, offsets: Int64s) -> Bytes:
    copy = np.empty(offsets[-1], np.uint8)
    for span in range(len(starts)):
        for at in range(offsets[span + 1] - offsets[span]):
            copy[np.uint64(offsets[span] + at)] = data[np.uint64(starts[span] + at)]
    return copy


def one_string(data: bytes) -> pa.Array:
    return cut_strings(data, np.array([0, len(data)]))


def as_strings_array(strings: list[str]) -> pa.Array:
    """Unlike `pa.array`, it imports no pandas."""
    encoded = list(map(str.encode, strings))
    return cut_strings(b"".join(encoded), np.array([0, *accumulate(map(len, encoded))], np.int64))


def bytes_of(strings: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The reverse of `cut_strings`."""
    _, offset_buffer, data = strings.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64, len(strings) + 1, 8 * strings.offset)
    return np.frombuffer(data, np.uint8, offsets[-1]), offsets


def spans_of(strings: pa.Array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The bytes, and where each string starts and stops."""
    data, offsets = bytes_of(strings)
    return data, offsets[:-1], offsets[1:]
