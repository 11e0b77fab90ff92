"""A hash table of strings, as plain arrays that a file can hold.

Strings come as spans of one array of bytes, so text is numbered where it lies.
"""

from typing import Annotated, NamedTuple

import numpy as np

from charlm.arrays.compiled import WRITTEN, Bytes, Int32s, Int64s, UInt64s, helper, kernel, prefetch

ABSENT = -1
_HEAD_BYTES = 7
_BLOCK = 256
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class StringTable(NamedTuple):
    """Different strings, numbered in the order in which they first appeared."""

    slots: Int32s
    """[a power of two] A string's number + 1, at its hash or in the next slot that was free."""
    heads: UInt64s
    """[strings] The first bytes and the length of each, which is all of most strings."""
    offsets: Int64s
    data: Bytes

    @classmethod
    def of(cls, data: Bytes, starts: Int64s, stops: Int64s) -> tuple[StringTable, Int32s]:
        """The table, and the number of each span."""
        slots = np.zeros(2 << (len(starts) * 2 // 3).bit_length(), np.int32)
        heads = np.empty(len(starts), np.uint64)
        offsets = np.empty(len(starts) + 1, np.int64)
        stored = np.empty(len(data), np.uint8)
        numbers, count = _insert(slots, heads, offsets, stored, data, starts, stops)
        return cls(slots, heads[:count], offsets[: count + 1], stored[: offsets[count]]), numbers

    def find(self, data: Bytes, starts: Int64s, stops: Int64s) -> Int32s:
        """The number of each span, or `ABSENT`."""
        return _find(self, data, starts, stops)


@kernel
def _insert(
    slots: Annotated[Int32s, WRITTEN],
    heads: Annotated[UInt64s, WRITTEN],
    offsets: Annotated[Int64s, WRITTEN],
    stored: Annotated[Bytes, WRITTEN],
    data: Bytes,
    starts: Int64s,
    stops: Int64s,
) -> tuple[Int32s, int]:
    numbers, hashes = np.empty(len(starts), np.int32), np.empty((_BLOCK, 2), np.uint64)
    table = slots, heads, offsets, stored
    count = offsets[0] = 0
    for span in range(len(starts)):
        if span % _BLOCK == 0:
            _look_ahead(slots, data, starts, stops, span, hashes)
        start, size = starts[span], stops[span] - starts[span]
        head, home = hashes[span % _BLOCK, 0], hashes[span % _BLOCK, 1]
        slot = _probe(table, data, start, size, head, home)
        if not slots[slot]:
            end = offsets[count]
            for at in range(size):
                stored[np.uint64(end + at)] = data[np.uint64(start + at)]
            heads[count] = head
            count += 1
            offsets[count], slots[slot] = end + size, count
        numbers[span] = slots[slot] - 1
    return numbers, count


@kernel
def _find(table: StringTable, data: Bytes, starts: Int64s, stops: Int64s) -> Int32s:
    slots = table[0]
    numbers, hashes = np.empty(len(starts), np.int32), np.empty((_BLOCK, 2), np.uint64)
    for span in range(len(starts)):
        if span % _BLOCK == 0:
            _look_ahead(slots, data, starts, stops, span, hashes)
        start, size = starts[span], stops[span] - starts[span]
        head, home = hashes[span % _BLOCK, 0], hashes[span % _BLOCK, 1]
        slot = _probe(table, data, start, size, head, home)
        numbers[span] = slots[slot] - 1
    return numbers


@helper
def _look_ahead(
    slots: Int32s,
    data: Bytes,
    starts: Int64s,
    stops: Int64s,
    first: int,
    hashes: UInt64s,
) -> None:
    """Note the heads and first slots of a block, so that those are read together."""
    for n in range(min(_BLOCK, len(starts) - first)):
        start, size = starts[first + n], stops[first + n] - starts[first + n]
        head = _piece(data, start, size) | np.uint64(min(size, 255)) << np.uint64(8 * _HEAD_BYTES)
        hashed = _mixed(_mixed(head) ^ _piece(data, start + _HEAD_BYTES, size - _HEAD_BYTES))
        for at in range(2 * _HEAD_BYTES, size, _HEAD_BYTES):
            hashed = _mixed(hashed ^ _piece(data, start + at, size - at))
        hashes[n, 0], hashes[n, 1] = head, hashed & np.uint64(len(slots) - 1)
        prefetch(slots, hashes[n, 1])


@helper
def _probe(
    table: tuple, data: Bytes, start: int, size: int, head: np.uint64, slot: np.uint64
) -> np.uint64:
    """From this slot on, the one that holds a string or is free for it."""
    slots, heads, offsets, stored = table
    while slots[slot]:
        number = np.uint32(slots[slot] - 1)
        if heads[number] == head:
            if size <= _HEAD_BYTES:
                break
            own, at = offsets[number], _HEAD_BYTES
            is_same = offsets[number + 1] - own == size
            while is_same and at < size:
                is_same = _piece(stored, own + at, size - at) == _piece(data, start + at, size - at)
                at += _HEAD_BYTES
            if is_same:
                break
        slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
    return slot


@helper
def _piece(data: Bytes, start: int, size: int) -> np.uint64:
    """Up to seven bytes as a number."""
    piece, size = np.uint64(0), max(0, min(size, _HEAD_BYTES))
    if start + 8 <= len(data):
        for at in range(8):  # The compiler makes one read of these.
            piece |= np.uint64(data[np.uint64(start + at)]) << np.uint64(8 * at)
        return piece & ((np.uint64(1) << np.uint64(8 * size)) - np.uint64(1))
    for at in range(size):
        piece |= np.uint64(data[start + at]) << np.uint64(8 * at)
    return piece


@helper
def _mixed(value: np.uint64) -> np.uint64:
    value = (value ^ value >> np.uint64(29)) * _MULTIPLIER
    return value ^ value >> np.uint64(32)
