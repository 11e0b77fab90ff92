"""How much of a document says again what it has said."""

import numpy as np

from charlm.arrays.compiled import Bools, Int32s, Int64s, kernel

WORDS = 4
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@kernel
def repeats(ids: Int32s, lengths: Int64s, is_word: Bools) -> Int64s:
    """For documents of so many ids: how many runs of `WORDS` words stood earlier in each."""
    counts, longest = np.zeros(len(lengths), np.int64), max(0, lengths.max()) if len(lengths) else 0
    words, slots = np.empty(longest + 1, np.int32), np.empty(4 * longest + 4, np.int32)
    first = 0
    for doc in range(len(lengths)):
        size = 0
        for at in range(first, first + lengths[doc]):
            words[size] = ids[at]
            size += is_word[ids[at]]
        first += lengths[doc]
        room = 2
        while room < 2 * size:
            room *= 2
        slots[:room] = -1
        for start in range(size - WORDS + 1):
            hashed = np.uint64(0)
            for n in range(WORDS):
                hashed = (hashed + np.uint64(words[start + n])) * _MULTIPLIER
            slot, is_repeat = np.int64(hashed >> np.uint64(32)) & (room - 1), False
            while slots[slot] >= 0 and not is_repeat:
                is_repeat = True
                for n in range(WORDS):
                    is_repeat &= words[slots[slot] + n] == words[start + n]
                slot = (slot + 1) & (room - 1)
            if is_repeat:
                counts[doc] += 1
            else:
                slots[slot] = start
    return counts
