"""Columns of small integers <-> 128-bit keys that sort as the rows do.

A key is an array [rows, 2] of uint64, low half first, which Polars reads without a copy as a
decimal. Fields fill it from the top, and go on in a further key when it is full.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
import polars as pl
import pyarrow as pa

from charlm.arrays.compiled import WRITTEN, Int64s, UInt64s, kernel

KEY_BITS = 126
"""The most that a decimal of 38 digits holds."""

GROUP, DOCUMENT, LEFT, POSITION = "group", "document", "left", "position"
"""The extra fields: `--by`'s group, the document, the word before, and the place in the corpus.

`DOCUMENT` enters as the document's number, and reaches a range as `Rows.shared_within` it.
"""


def bits_for(values: int) -> int:
    return max(1, (values - 1).bit_length())


@dataclass(frozen=True)
class Layout:
    """A window's fields: `order` word ids, then what else is carried along, each with its width."""

    order: int
    word_bits: int
    extras: tuple[tuple[str, int], ...] = ()

    @cached_property
    def words(self) -> list[str]:
        return [f"w{n}" for n in range(1, self.order + 1)]

    @cached_property
    def fields(self) -> dict[str, tuple[int, int, int]]:
        """Each field's key, lowest bit and width."""
        fields, key, free = {}, 0, KEY_BITS
        for name, bits in (*((word, self.word_bits) for word in self.words), *self.extras):
            if bits > free:
                key, free = key + 1, KEY_BITS
            free -= bits
            fields[name] = key, free, bits
        return fields

    @property
    def keys(self) -> int:
        return max(key for key, _, _ in self.fields.values()) + 1

    @property
    def word_keys(self) -> int:
        return self.fields[self.words[-1]][0] + 1

    @property
    def spare_bits(self) -> int:
        """Unused at the bottom of the last key."""
        return list(self.fields.values())[-1][1]

    def pack(self, fields: dict[str, np.ndarray], keys: list[np.ndarray]) -> None:
        """Write int64 columns into keys, replacing what they held."""
        for key in keys:
            key.fill(0)
        for name, (number, shift, _) in self.fields.items():
            _put(keys[number].reshape(-1), fields[name], shift)

    def unpack(self, keys: list[np.ndarray], name: str) -> np.ndarray:
        key, shift, bits = self.fields[name]
        low, high = keys[key].T
        values = high >> (shift - 64) if shift >= 64 else low >> shift
        if shift < 64 < shift + bits:
            values |= high << (64 - shift)
        values &= (1 << bits) - 1
        return values.view(np.int64)

    def heads(self, key: np.ndarray) -> np.ndarray:
        """The first two words of each row of the first key, as one number."""
        return key[:, 1] >> (KEY_BITS - 64 - min(2, self.order) * self.word_bits)


@kernel
def _put(halves: Annotated[UInt64s, WRITTEN], values: Int64s, shift: int) -> None:
    half, up = int(shift >= 64), np.uint64(shift % 64)
    for row in range(len(values)):
        halves[2 * row + half] |= np.uint64(values[row]) << up
    if 0 < shift < 64:
        for row in range(len(values)):
            halves[2 * row + 1] |= np.uint64(values[row]) >> np.uint64(64 - shift)


def to_polars(key: np.ndarray) -> pl.Series:
    buffers = [None, pa.py_buffer(key)]
    return pl.Series(pa.Array.from_buffers(pa.decimal128(38, 0), len(key), buffers))


def from_polars(key: pl.Series) -> np.ndarray:
    array = key.rechunk().to_arrow()
    halves = np.frombuffer(array.buffers()[1], np.uint64, 2 * len(array), 16 * array.offset)
    return halves.reshape(-1, 2)
