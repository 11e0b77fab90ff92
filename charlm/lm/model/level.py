"""One order of a model's trie."""

from dataclasses import dataclass

import numpy as np

ABSENT = -1
_FEW = 24
_BLOCK = 1 << 16


@dataclass(frozen=True)
class Level:
    """Sorted by context, then word. A context is a row one level down; a unigram's is its id."""

    words: np.ndarray
    """[n-grams] The last word of each."""
    weights: np.ndarray
    starts: np.ndarray
    """[contexts + 1] Each context's first n-gram."""
    backoffs: np.ndarray
    """[contexts] 1 for a context that nothing follows."""
    firsts: np.ndarray | None = None
    """[n-grams] Where each first occurs in the corpus. Stupid backoff breaks ties by it."""
    listed: np.ndarray | None = None
    """[n-grams] The whole probabilities, if they are known without the shorter contexts."""

    def __len__(self) -> int:
        return len(self.words)

    def probabilities(self, rows: np.ndarray | slice, backed_off: np.ndarray) -> np.ndarray:
        """Of these n-grams, given what backing off alone would give each."""
        # A weight that cancels nearly all of `backed_off` leaves only rounding error.
        return backed_off + self.weights[rows] if self.listed is None else self.listed[rows]

    def after(self, context: int) -> slice:
        return slice(self.starts[context], self.starts[context + 1])

    def find_one(self, context: int, word: int) -> int:
        rows = self.after(context)
        row = int(rows.start + self.words[rows].searchsorted(self.words.dtype.type(word)))
        return row if row < rows.stop and self.words[row] == word else ABSENT

    def find(self, contexts: np.ndarray, words: np.ndarray) -> np.ndarray:
        """The row of each word after its context, or `ABSENT`."""
        if len(words) < _FEW or not len(self):
            return np.array(list(map(self.find_one, contexts.tolist(), words.tolist())), np.int64)
        words = words.astype(self.words.dtype, copy=False)
        starts, stops = self.starts.take(contexts), self.starts[1:].take(contexts)
        rows = last_at_most(self.words, starts, stops, words)
        found = (self.words.take(rows, mode="clip") == words) & (starts < stops)
        return (rows + 1) * found - 1

    def contexts_of(self, rows: np.ndarray) -> np.ndarray:
        """For rows in ascending order."""
        outermost = rows[[0, -1]].astype(self.starts.dtype)
        first, last = self.starts.searchsorted(outermost, side="right")
        begun = np.bincount(self.starts[first:last] - rows[0], minlength=rows[-1] - rows[0] + 1)
        return begun.cumsum().take(rows - rows[0]) + (first - 1)


def last_at_most(
    values: np.ndarray, starts: np.ndarray, stops: np.ndarray, wanted: np.ndarray
) -> np.ndarray:
    """In each ascending span of `values`, the last row not above the wanted value, or the first.

    All searches halve their spans together, so their reads overlap and no branch is mispredicted.
    """
    rows = np.empty(len(wanted), np.int64)
    for first in range(0, len(rows), _BLOCK):
        block = slice(first, first + _BLOCK)
        lows = starts[block].astype(np.int64)
        sizes = stops[block] - lows
        halvings = np.frexp(np.maximum(sizes - 1, 0))[1].astype(np.uint8)
        order = np.argsort(halvings, kind="stable")
        low, size, target = (column.take(order) for column in (lows, sizes, wanted[block]))
        # The short spans come first, and drop out as they are done.
        for done in np.bincount(halvings).cumsum()[:-1].tolist():
            half = size[done:] >> 1
            size[done:] -= half
            half *= values.take(low[done:] + half) <= target[done:]
            low[done:] += half
        rows[block][order] = low
    return rows
