"""A range: the windows between two bounds, as a task gets them."""

from dataclasses import dataclass, field

import numpy as np

from charlm.ngram.grams import Rows

NO_LIMIT = np.iinfo(np.uint64).max


@dataclass(frozen=True)
class Range[Result]:
    part: tuple[int, int]
    """Its number and, if it is a piece of a split range, the piece's. Parts sort as words do."""
    rows: Rows
    orders: range
    """Those whose n-grams it holds whole. Of order 1, it holds only a share."""
    continuations: list[Result] = field(default_factory=list)
    """If the next order was counted in pieces, the task's results for those."""


def cut_evenly(values: np.ndarray, rows: np.ndarray, size: int) -> np.ndarray:
    """Bounds among ascending values, each with its number of rows, for ranges of about `size`.

    A frequent value gets a range to itself, so that no other range exceeds `size` by a quarter.
    """
    values = values.astype(np.uint64, copy=False)
    frequent = values[rows > size // 4]
    evenly = values[np.flatnonzero(np.diff((np.cumsum(rows) - rows) // size)) + 1]
    ends = np.array([0, NO_LIMIT], np.uint64)
    return np.unique(np.concatenate([ends, evenly, frequent, frequent + 1]))
