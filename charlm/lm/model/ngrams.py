"""An n-gram model in memory: a trie of sorted arrays, asked a whole batch at a time.

Every model, whether estimated, pruned or imported, has the same form:

    p(word | context) = weight(context, word) + backoff(context) × p(word | shorter context)

Wherever an n-gram is in the model, so are the n-grams without its first and its last word.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from charlm.arrays.ragged import counting_from
from charlm.lm.model.level import ABSENT, Level
from charlm.ngram.ids import BEGIN, with_markers

_SMALLEST = 1e-300


class _Lookup:
    """The probabilities of some words, as ever longer contexts are taken into account."""

    def __init__(self, unigrams: Level, words: np.ndarray) -> None:
        self.words, self.order = words, 1
        self.probabilities = unigrams.weights.take(words)
        self.matched = np.ones(len(words), np.int8)
        """The length of the longest known n-gram that each word ends."""

    def lengthen(
        self, level: Level, at: np.ndarray, contexts: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Add the next order, for the words `at`. Returns those that it has, and their rows."""
        self.probabilities[at] *= level.backoffs.take(contexts)
        possible = np.flatnonzero(self.matched.take(at) == self.order)
        at = at.take(possible)
        rows = level.find(contexts.take(possible), self.words.take(at))
        found = np.flatnonzero(rows != ABSENT)
        at, rows = at.take(found), rows.take(found)
        self.order += 1
        self.matched[at] = self.order
        self.probabilities[at] = level.probabilities(rows, self.probabilities.take(at))
        return at, rows


@dataclass(frozen=True)
class NgramModel:
    figures: ClassVar = "log10_prob", "perplexity"
    """What its scores are called."""

    levels: list[Level]
    interpolated: bool = True
    """False if some weights are negative, as in a Katz model."""

    @property
    def order(self) -> int:
        return len(self.levels)

    @property
    def words(self) -> int:
        return len(self.levels[0])

    def scores(self, ids: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """[tokens] The probability of each id after those before it in its segment."""
        lookup = _Lookup(self.levels[0], ids)
        goes_on = np.ones(len(ids), bool)
        goes_on[np.cumsum(lengths) - 1] = False
        at, rows = np.arange(len(ids)), ids.astype(np.int64)  # where a known n-gram ends, its row
        for level in self.levels[1:]:
            contexts = np.flatnonzero(goes_on.take(at))
            at, rows = lookup.lengthen(level, at.take(contexts) + 1, rows.take(contexts))
        return self._finished(lookup, lambda: counting_from(0, lengths))

    def log10_scores(self, ids: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """[tokens + segments] For each segment without markers: its tokens', then its end's."""
        marked, lengths = with_markers(ids, lengths)
        return np.log10(self.scores(marked, lengths)[marked != BEGIN])

    def start(self, first: np.ndarray) -> np.ndarray:
        """[count, order - 1] A state: the rows of the last 1, 2, … words, here of one first id."""
        state = np.full((len(first), self.order - 1), ABSENT)
        state[:, :1] = first[:, None]
        return state

    def advance(self, state: np.ndarray, words: np.ndarray) -> np.ndarray:
        return self.step(state, words)[0]

    def step(
        self, state: np.ndarray, words: np.ndarray, before: np.ndarray | int = 0
    ) -> tuple[np.ndarray, np.ndarray]:
        """The next state, and each word's probability. `before` counts the words so far."""
        lookup = _Lookup(self.levels[0], words)
        following = np.full((self.order, len(words)), ABSENT)
        following[0] = words
        for n, contexts in enumerate(state.T, start=1):
            known = np.flatnonzero(contexts != ABSENT)
            at, rows = lookup.lengthen(self.levels[n], known, contexts.take(known))
            following[n, at] = rows
        return following[:-1].T, self._finished(lookup, lambda: before)

    def distribution(self, state: np.ndarray) -> np.ndarray:
        """[count, words] The probability of every word."""
        probabilities = np.tile(self.levels[0].weights, (len(state), 1))
        for level, contexts in zip(self.levels[1:], state.T, strict=True):
            known = np.flatnonzero(contexts != ABSENT)
            probabilities[known] *= level.backoffs[contexts[known], None]
            starts = level.starts[contexts[known]]
            sizes = level.starts[contexts[known] + 1] - starts
            rows = counting_from(starts, sizes)
            cells = np.repeat(known, sizes), level.words[rows]
            probabilities[cells] = level.probabilities(rows, probabilities[cells])
        return probabilities

    def drawing_weights(self, level: Level) -> np.ndarray:
        return level.weights

    def drawing_backoffs(self, level: Level, contexts: np.ndarray, own: np.ndarray) -> np.ndarray:
        """For contexts whose `own` n-grams have these summed weights."""
        return level.backoffs.take(contexts)

    def _finished(self, lookup: _Lookup, before: Callable[[], np.ndarray | int]) -> np.ndarray:
        return np.maximum(lookup.probabilities, _SMALLEST, out=lookup.probabilities)


@dataclass(frozen=True, kw_only=True)
class StupidBackoff(NgramModel):
    """Its levels list relative frequencies, and each order that is given up costs `alpha`.

    It draws from the longest context that has any follower.
    """

    figures: ClassVar = "log10_score", "pseudo_perplexity"

    alpha: float
    unigram_counts: np.ndarray

    def drawing_weights(self, level: Level) -> np.ndarray:
        return self.unigram_counts if level is self.levels[0] else level.weights

    def drawing_backoffs(self, level: Level, contexts: np.ndarray, own: np.ndarray) -> np.ndarray:
        return own <= 0

    def _finished(self, lookup: _Lookup, before: Callable[[], np.ndarray | int]) -> np.ndarray:
        given_up = np.minimum(before() + 1, self.order) - lookup.matched
        lookup.probabilities *= (self.alpha ** np.arange(self.order)).take(given_up)
        return super()._finished(lookup, before)
