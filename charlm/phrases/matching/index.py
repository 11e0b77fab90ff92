"""The windows of a small text by their hashes, and the search of a large one for shared runs.

A hash only proposes a place: every run is confirmed id by id. A run is found once, at its first
window, so a window is passed over where the words before it agree too.
"""

from typing import Annotated, NamedTuple

import numpy as np

from charlm.arrays.compiled import (
    WRITTEN,
    Bytes,
    Int32s,
    Int64s,
    UInt64s,
    helper,
    kernel,
    prefetch,
)
from charlm.arrays.ragged import offsets_of

BREAK = -2
"""Stands before and after each text of the small side, and equals no id of the large one."""
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_EIGHTH = np.uint64(29)
"""The top three of a hash's 32 bits choose it."""
_AHEAD = 32
_BUCKETS_FOR_A_WINDOW = 2


class Runs(NamedTuple):
    """The longest that each document shares with each owner; of equals, the first."""

    docs: Int32s
    owners: Int32s
    starts: Int32s
    """In the document."""
    lengths: Int32s


class Index(NamedTuple):
    ids: Int32s
    owners: Int32s
    """[ids] The number of the text that each belongs to."""
    left: Int32s
    """[ids] How many remain in that text, with this one."""
    places: Int32s
    """[windows] Where each starts, sorted by bucket and then by the id before it."""
    next_unlike: Int32s
    """[windows] The next with another id before it."""
    buckets: Int32s
    """[a power of two, + 1] The first window of each."""
    sieve: Bytes
    """[as many] A bit for each eighth of a bucket that has a window. Most searches end here."""

    @classmethod
    def of(cls, ids: Int32s, lengths: Int64s, owners: Int32s, order: int) -> Index:
        """Of texts with so many ids each. Several may have one owner."""
        bounds = offsets_of(lengths)
        ids = np.insert(ids, bounds, BREAK)
        ends = np.flatnonzero(ids == BREAK)
        left = np.r_[np.repeat(ends[1:], lengths + 1), len(ids) - 1] - np.arange(len(ids))
        places, hashes = windows(ids, np.array([0, len(ids)]), order)
        count = 1 << (len(places) * _BUCKETS_FOR_A_WINDOW).bit_length()
        keys = (hashes & np.uint64(count - 1)).view(np.int64)
        by_bucket = np.argsort(keys << 32 | ids[places - 1] - BREAK)
        places = places[by_bucket]
        changes = np.r_[np.flatnonzero(np.diff(ids[places - 1])) + 1, len(places)]
        arrays = (
            np.r_[np.repeat(owners, lengths + 1), 0],
            left,
            places,
            np.repeat(changes, np.diff(changes, prepend=0)),
            offsets_of(np.bincount(keys, minlength=count)),
        )
        sieve = np.zeros(count, np.uint8)
        np.bitwise_or.at(sieve, keys, (1 << (hashes >> _EIGHTH)).astype(np.uint8))
        return cls._make([ids, *(array.astype(np.int32) for array in arrays), sieve])

    def runs(self, ids: Int32s, lengths: Int64s, order: int, most: int, each_owner: bool) -> Runs:
        """With documents of so many ids, negative for unknown words. It stops past `most` rows.

        Unless `each_owner` is wanted, all count as owner 0.
        """
        bounds = offsets_of(lengths)
        places, hashes = windows(ids, bounds, order)
        best = np.full(int(self.owners.max()) + 1 if each_owner else 1, -1)
        found = _runs(self, ids, bounds, places, hashes, order, best, most)
        return Runs(*found.reshape(-1, 4).T)


@kernel
def windows(ids: Int32s, bounds: Int64s, order: int) -> tuple[Int64s, UInt64s]:
    """The start and the hash of every window without a negative id."""
    places, hashes = np.empty(len(ids), np.int64), np.empty(len(ids), np.uint64)
    oldest, count = np.uint64(1), 0
    for _ in range(order):
        oldest *= _MULTIPLIER
    for doc in range(len(bounds) - 1):
        rolling, known = np.uint64(0), 0
        for at in range(bounds[doc], bounds[doc + 1]):
            if ids[at] < 0:
                rolling, known = np.uint64(0), 0
                continue
            rolling = rolling * _MULTIPLIER + np.uint64(ids[at] + 1)
            known += 1
            if known > order:
                rolling -= oldest * np.uint64(ids[at - order] + 1)
            if known >= order:
                places[count] = at + 1 - order
                hashes[count] = (rolling ^ rolling >> np.uint64(32)) * _MULTIPLIER >> np.uint64(32)
                count += 1
    return places[:count], hashes[:count]


@kernel
def _runs(
    index: Index,
    text: Int32s,
    bounds: Int64s,
    starts: Int64s,
    hashes: UInt64s,
    order: int,
    best: Annotated[Int64s, WRITTEN],
    most: int,
) -> Int32s:
    """`best` holds each owner's latest row."""
    ids, owners, left, places, next_unlike, buckets, sieve = index
    rows, count, doc = np.empty((1024, 4), np.int32), 0, 0
    mask = np.uint64(len(buckets) - 2)
    for window in range(len(starts)):
        prefetch(sieve, hashes[min(window + _AHEAD, len(starts) - 1)] & mask)
        start, bucket = starts[window], np.int64(hashes[window] & mask)
        if not sieve[bucket] >> (hashes[window] >> _EIGHTH) & 1:
            continue
        while start >= bounds[doc + 1]:
            doc += 1
        entry = buckets[bucket]
        while entry < buckets[bucket + 1] and count <= most:
            place = places[entry]
            if start > bounds[doc] and text[start - 1] == ids[place - 1]:
                entry = next_unlike[entry]
                continue
            entry += 1
            room = min(left[place], bounds[doc + 1] - start)
            owner = owners[place] if len(best) > 1 else 0
            is_new = best[owner] < 0 or rows[best[owner], 0] != doc
            needed = order if is_new else rows[best[owner], 3] + 1
            length = _shared(text, start, ids, place, room) if room >= needed else 0
            if length >= needed:
                if is_new:
                    rows = rows if count < len(rows) else np.concatenate((rows, rows))
                    best[owner] = count
                    count += 1
                row = best[owner]
                rows[row, 0], rows[row, 1] = doc, owner
                rows[row, 2], rows[row, 3] = start - bounds[doc], length
    return rows[:count].ravel()


@helper
def _shared(text: Int32s, start: int, ids: Int32s, place: int, room: int) -> int:
    length = 0
    while length < room and text[start + length] == ids[place + length]:
        length += 1
    return length
