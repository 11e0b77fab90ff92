"""The likeliest words after one context, without a pass over the vocabulary."""

from functools import cached_property

import numpy as np

from charlm.arrays.ranking import largest
from charlm.lm.generate.sampler import is_shown
from charlm.lm.model.level import ABSENT, Level
from charlm.lm.model.ngrams import NgramModel, StupidBackoff
from charlm.ngram.ids import FIRST_WORD

Candidates = tuple[np.ndarray, np.ndarray]
"""Words, and their probabilities."""


class Followers:
    def __init__(self, model: NgramModel) -> None:
        self.model = model
        self._unigrams = model.levels[0].weights
        self._shown = shown = np.flatnonzero(is_shown(np.arange(model.words)))
        self._ranking = shown[np.argsort(-self._unigrams[shown], kind="stable")].astype(np.int32)

    def after(self, state: list[int], top: int | None) -> Candidates:
        """The `top` likeliest words that may be shown, best first; or all, in any order."""
        contexts = zip(self.model.levels[1:], state, strict=True)
        return self._best([(level, row) for level, row in contexts if row != ABSENT], top)

    def _best(self, contexts: list[tuple[Level, int]], top: int | None) -> Candidates:
        # A word seen after a long context was seen after the shortest too. Of all other words,
        # only the likeliest unigrams can make the top.
        seen = np.zeros(0, np.int64)
        probabilities, backoff = np.zeros(0), 1.0
        for n, (level, row) in enumerate(contexts):
            rows = level.after(row)
            words = level.words[rows]
            if n == 0:
                seen, probabilities = words, self._unigrams.take(words)
            probabilities *= level.backoffs[row]
            own = seen.searchsorted(words) if n else slice(None)
            probabilities[own] = level.probabilities(rows, probabilities[own])
            backoff *= level.backoffs[row]
        if top is None:
            everything = self._unigrams * backoff
            everything[seen] = np.maximum(probabilities, 0)
            return self._shown, everything.take(self._shown)
        # Unless the model is interpolated, a seen word can fall behind those that it outranks.
        others = self._ranking[: top if self.model.interpolated else top + len(seen)]
        if len(seen):
            others = others[seen.take(seen.searchsorted(others), mode="clip") != others]
        # The special ids are the lowest, so they come first.
        special = seen[:FIRST_WORD]
        probabilities[: len(special)] *= is_shown(special)
        best = largest(probabilities, top)
        best = best[probabilities[best] > 0]
        words = np.concatenate([seen[best], others])
        probabilities = np.concatenate([probabilities[best], self._unigrams.take(others) * backoff])
        best = largest(probabilities, top)
        return words[best], probabilities[best]


class _SeenFollowers(Followers):
    """For stupid backoff: those seen after the longest context, by their relative frequency."""

    def _best(self, contexts: list[tuple[Level, int]], top: int | None) -> Candidates:
        for level, row in reversed(contexts):
            rows = np.arange(level.starts[row], level.starts[row + 1])
            if len(rows := rows[is_shown(level.words[rows])]):
                return _by_first(level, rows, level.weights[rows], top)
        words, shares = self._most_frequent
        return words[:top], shares[:top]

    @cached_property
    def _most_frequent(self) -> Candidates:
        counts = self.model.drawing_weights(self.model.levels[0])
        words = self._ranking[counts[self._ranking] > 0]
        return _by_first(self.model.levels[0], words, counts[words] / counts.sum(), None)


def followers_of(model: NgramModel) -> Followers:
    return (_SeenFollowers if isinstance(model, StupidBackoff) else Followers)(model)


def _by_first(level: Level, rows: np.ndarray, weights: np.ndarray, top: int | None) -> Candidates:
    """Best first; of equals, the one that came first in the corpus."""
    assert level.firsts is not None
    if top is not None and top < len(rows):
        close = weights >= np.partition(weights, -top)[-top]
        rows, weights = rows[close], weights[close]
    order = np.lexsort((level.firsts[rows], -weights))[:top]
    return level.words[rows[order]], weights[order]
