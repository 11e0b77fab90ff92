"""Sorted windows in scratch files: each key's column, then the counts."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from charlm.ngram.keys import Layout
from charlm.ngram.windows import Windows
from charlm.storage import storage_of

_KEY_BYTES, _COUNT_BYTES = 16, 4


@dataclass(frozen=True)
class Slice:
    """Rows `start` to `stop` of a spill that has `rows` in all."""

    path: Path
    rows: int
    start: int
    stop: int

    def __len__(self) -> int:
        return self.stop - self.start

    def part(self, start: int, stop: int) -> Slice:
        """Counted from this slice's own start."""
        return replace(self, start=self.start + start, stop=self.start + stop)

    def key(self, number: int) -> np.ndarray:
        column = np.empty((len(self), 2), np.uint64)
        with storage_of(self.path).open_to_read(self.path) as file:
            self.read(file, number, column)
        return column

    def read(self, file: BinaryIO, column: int, into: np.ndarray) -> None:
        """Fill the start of an array with a key's column, or the counts after the last key."""
        width = _KEY_BYTES if into.ndim == 2 else _COUNT_BYTES
        file.seek(column * self.rows * _KEY_BYTES + self.start * width)
        if file.readinto(_bytes_of(into[: len(self)])) < len(self) * width:  # type: ignore[attr-defined]
            raise OSError(f"{self.path} was cut short while the job ran.")


def write_spill(path: Path, windows: Windows) -> Slice:
    with path.open("wb") as file:
        for column in (*windows.keys, windows.counts):
            file.write(_bytes_of(column))
    return Slice(path, len(windows.counts), 0, len(windows.counts))


def rows_between(first_key: np.ndarray, layout: Layout, low: int, high: int) -> list[int]:
    """Where the windows whose heads lie from `low` up to `high` start and stop."""
    return np.searchsorted(layout.heads(first_key), np.array([low, high], np.uint64)).tolist()


def gather(slices: list[Slice], layout: Layout, low: int, high: int) -> Windows:
    """The windows whose heads lie from `low` up to `high`, slice after slice."""
    room = sum(map(len, slices))
    first_key, *other_keys = (np.empty((room, 2), np.uint64) for _ in range(layout.keys))
    counts = np.empty(room, np.uint32)
    later_columns: list[np.ndarray] = [*other_keys, counts]
    filled = 0
    for rough in filter(len, slices):
        with storage_of(rough.path).open_to_read(rough.path) as file:
            # A slice has a margin at each end. The first key tells which rows are wanted.
            heads = first_key[filled : filled + len(rough)]
            rough.read(file, 0, heads)
            start, stop = rows_between(heads, layout, low, high)
            heads[: stop - start] = heads[start:stop]
            for number, column in enumerate(later_columns, start=1):
                rough.part(start, stop).read(file, number, column[filled:])
        filled += stop - start
    return Windows([key[:filled] for key in (first_key, *other_keys)], counts[:filled])


def _bytes_of(column: np.ndarray) -> memoryview:
    return column.reshape(-1).view(np.uint8).data
