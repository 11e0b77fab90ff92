"""Documents -> chunks, the stretches that no token crosses; and chunks' tokens -> segments."""

import numpy as np

from charlm.arrays.compiled import Bools, Bytes, Int32s, Int64s, kernel

SPACE, LINE_BREAK = b" \n"
NO_BYTE = -1
_AT_ONCE = 4


@kernel
def cut(
    data: Bytes, offsets: Int64s, space: int, line_break: int, keeps_spaces: bool
) -> tuple[Int64s, Int64s, Int64s]:
    """Each chunk's start and stop, and [documents + 1] the number of each document's first.

    A chunk ends with a `line_break`, or with a `space` if it `keeps_spaces` and else before that.
    """
    starts, stops = np.empty(len(data) + 1, np.int64), np.empty(len(data) + 1, np.int64)
    first_chunks = np.zeros(len(offsets), np.int64)
    chunks = np.uint64(0)
    for doc in range(len(offsets) - 1):
        is_between = True
        for at in range(offsets[doc], offsets[doc + 1]):
            # Every byte writes both, which is quicker than a branch. A gap writes to `stops[0]`.
            byte = data[np.uint64(at)]
            is_kept = (byte != space) | keeps_spaces
            starts[chunks] = at
            chunks += np.uint64(is_between & is_kept)
            stops[chunks * np.uint64(is_kept)] = at + 1
            is_between = (byte == space) | (byte == line_break)
        first_chunks[doc + 1] = chunks
    return starts[: first_chunks[-1]], stops[1 : first_chunks[-1] + 1], first_chunks


@kernel
def expand(
    kinds: Int32s, first_chunks: Int64s, offsets: Int64s, tokens: Int32s, ends_segment: Bools
) -> tuple[Int32s, Int32s, Int32s]:
    """Put each kind of chunk's `tokens` in its places. Returns `ids`, `lengths` and `docs`."""
    size, most_segments = 0, len(first_chunks)
    for kind in kinds:
        size += offsets[kind + 1] - offsets[kind]
        most_segments += ends_segment[kind]
    ids = np.empty(size + _AT_ONCE, np.int32)
    lengths, docs = np.empty(most_segments, np.int32), np.empty(most_segments, np.int32)
    size = begun = segments = 0
    for doc in range(len(first_chunks) - 1):
        for chunk in range(first_chunks[doc], first_chunks[doc + 1]):
            kind = kinds[chunk]
            first, count = offsets[kind], offsets[kind + 1] - offsets[kind]
            # Copying a few too many spares a branch on their number.
            if count <= _AT_ONCE and first + _AT_ONCE <= len(tokens):
                for n in range(_AT_ONCE):
                    ids[np.uint64(size + n)] = tokens[np.uint64(first + n)]
            else:
                for n in range(count):
                    ids[size + n] = tokens[first + n]
            size += count
            if (ends_segment[kind] or chunk == first_chunks[doc + 1] - 1) and size > begun:
                lengths[segments], docs[segments] = size - begun, doc
                begun, segments = size, segments + 1
    return ids[:size], lengths[:segments], docs[:segments]
