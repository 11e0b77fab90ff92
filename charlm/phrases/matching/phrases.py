"""Every occurrence of some phrases, in which any token may be left open.

A phrase is proposed by the index of a few of its tokens, its anchor, and then compared whole.
"""

import re
from dataclasses import dataclass
from itertools import chain, groupby
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from charlm.arrays.compiled import Int32s, Int64s, UInt64s, kernel
from charlm.arrays.hashing import StringTable
from charlm.arrays.ragged import as_strings_array, counting_from, offsets_of, spans_of
from charlm.errors import InputError
from charlm.phrases.matching.index import Index, windows
from charlm.text.segments import Segments
from charlm.text.tokenizers import Tokenizer

Pattern = list[str | None]
"""None stands for any one token."""
LONGEST_ANCHOR = 3
_ANY = -3
_STAR = re.compile(r"(?<!\S)\*(?!\S)")


def patterns_of(phrases: list[str], tokenizer: Tokenizer) -> list[Pattern]:
    stretches = [_STAR.split(phrase) for phrase in phrases]
    lists = iter(tokenizer.split(pl.Series(list(chain(*stretches)), dtype=pl.String)).to_list())
    patterns = [[token for _ in own for token in (None, *next(lists))][1:] for own in stretches]
    for phrase in (phrase for phrase, own in zip(phrases, patterns, strict=True) if not any(own)):
        raise InputError(f"--phrase: {phrase!r} holds no token under --tokenizer {tokenizer.name}.")
    return patterns


def spelt(pattern: Pattern) -> list[str]:
    return [token or "*" for token in pattern]


class _Patterns(NamedTuple):
    ids: Int32s
    bounds: Int64s
    anchors: Int64s
    """Where each one's anchor begins in it."""


@dataclass(frozen=True)
class Phrases:
    words: StringTable
    patterns: _Patterns
    indexes: dict[int, Index]
    """By the length of the anchors."""

    @classmethod
    def of(cls, patterns: list[Pattern]) -> Self:
        tokens = list(chain(*patterns))
        words, ids = StringTable.of(*spans_of(as_strings_array([own or "" for own in tokens])))
        ids[[token is None for token in tokens]] = _ANY
        bounds = offsets_of(np.array(list(map(len, patterns)), int))
        anchors, sizes = np.array(list(map(_anchor, patterns)), int).reshape(-1, 2).T.copy()
        indexes = {}
        for size in np.unique(sizes).tolist():
            own = np.flatnonzero(sizes == size)
            places = counting_from(bounds[own] + anchors[own], sizes[own])
            indexes[size] = Index.of(ids[places], sizes[own], own, size)
        return cls(words, _Patterns(ids, bounds, anchors), indexes)

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.patterns.bounds)

    def find(self, segments: Segments, most: int = 2**62) -> tuple[np.ndarray, np.ndarray]:
        """Each occurrence's first token and its phrase, in that order. It may stop past `most`."""
        text = self.words.find(*spans_of(segments.words)).take(segments.ids)
        bounds, found = offsets_of(segments.lengths), [np.zeros(0, np.int64)]
        for size, index in self.indexes.items():
            starts, hashes = windows(text, bounds, size)
            found.append(_occurrences(index, self.patterns, text, bounds, starts, hashes, most))
        return np.divmod(np.sort(np.concatenate(found), kind="stable"), 1 << 32)


def _anchor(pattern: Pattern) -> tuple[int, int]:
    """The start and the length of its longest stretch of given tokens, or of that one's end."""
    runs = groupby(range(len(pattern)), lambda at: pattern[at] is not None)
    longest = max((list(places) for is_given, places in runs if is_given), key=len)
    return longest[-LONGEST_ANCHOR:][0], min(len(longest), LONGEST_ANCHOR)


@kernel
def _occurrences(
    index: Index,
    patterns: _Patterns,
    text: Int32s,
    bounds: Int64s,
    starts: Int64s,
    hashes: UInt64s,
    most: int,
) -> Int64s:
    """Each as its first token in the high half of a number, and its phrase in the low half."""
    _, owners, _, places, _, buckets, _ = index
    ids, pattern_bounds, anchors = patterns
    found, count, segment = np.empty(1024, np.int64), 0, 0
    for window in range(len(starts)):
        bucket = np.int64(hashes[window]) & (len(buckets) - 2)
        while starts[window] >= bounds[segment + 1]:
            segment += 1
        for entry in range(buckets[bucket], buckets[bucket + 1]):
            phrase = owners[places[entry]]
            first, own = starts[window] - anchors[phrase], pattern_bounds[phrase]
            length = pattern_bounds[phrase + 1] - own
            if first < bounds[segment] or first + length > bounds[segment + 1] or count > most:
                continue
            at = 0
            while at < length and (ids[own + at] == _ANY or ids[own + at] == text[first + at]):
                at += 1
            if at == length:
                found = found if count < len(found) else np.concatenate((found, found))
                found[count] = first << 32 | phrase
                count += 1
    return found[:count]
