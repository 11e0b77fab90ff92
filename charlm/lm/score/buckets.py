"""Exact thirds by perplexity, in memory that does not grow with the number of documents."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

BUCKETS = ("head", "middle", "tail")
_DIGIT_BITS = 16


@dataclass(frozen=True)
class Cut:
    """The first document of a bucket, in the order of perplexity, then `doc`."""

    perplexity: float
    doc: int

    def is_reached_by(self, perplexities: np.ndarray, docs: np.ndarray) -> np.ndarray:
        tied = perplexities == self.perplexity
        return np.where(tied, docs >= self.doc, perplexities > self.perplexity)


Parts = Callable[[], Iterable[np.ndarray]]
"""Reads every document's perplexity again, part by part. NaN where there is none."""


def find_cuts(parts: Parts, scored: int) -> list[Cut]:
    return cuts_at(
        parts, [rank for rank in (-(-scored // 3), -(-2 * scored // 3)) if rank < scored]
    )


def cuts_at(parts: Parts, wanted: list[int]) -> list[Cut]:
    """Select ranks digit by digit, since positive floats sort as their bits do."""
    ranks = list(wanted)
    values = [0] * len(ranks)
    for shift in range(64 - _DIGIT_BITS, -1, -_DIGIT_BITS):
        histograms = np.zeros((len(ranks), 1 << _DIGIT_BITS), np.int64)
        for part in parts():
            leading = part.view(np.uint64) >> shift
            for histogram, value in zip(histograms, values, strict=True):
                digits = leading[leading >> _DIGIT_BITS == value] & (len(histogram) - 1)
                histogram += np.bincount(digits.view(np.int64), minlength=len(histogram))
        for n, histogram in enumerate(histograms):
            digit = int(np.searchsorted(np.cumsum(histogram), ranks[n], side="right"))
            values[n] = values[n] << _DIGIT_BITS | digit
            ranks[n] -= int(histogram[:digit].sum())
    perplexities = np.array(values, np.uint64).view(np.float64).tolist()
    return [Cut(p, _nth_equal(parts, p, rank)) for p, rank in zip(perplexities, ranks, strict=True)]


def _nth_equal(parts: Parts, perplexity: float, rank: int) -> int:
    first_doc = 0
    for part in parts():
        equal = np.flatnonzero(part == perplexity)
        if rank < len(equal):
            break
        rank, first_doc = rank - len(equal), first_doc + len(part)
    return first_doc + int(equal[rank])


def buckets(perplexities: np.ndarray, docs: np.ndarray, cuts: list[Cut]) -> pa.Array:
    numbers = np.zeros(len(docs), np.int32)
    for cut in cuts:
        numbers += cut.is_reached_by(perplexities, docs)
    return pa.DictionaryArray.from_arrays(numbers, pa.array(BUCKETS), mask=np.isnan(perplexities))
