"""An n-gram model in memory: a trie of sorted arrays, asked a whole batch at a time.

Every Kneser-Ney model, whether estimated, pruned or imported, has the same form:

    p(word | context) = weight(context, word) + backoff(context) × p(word | shorter context)

Stupid backoff takes the weight of the longest n-gram, times alpha for each order given up.
Wherever an n-gram is in the model, so are the n-grams without its first and its last word.
"""

from dataclasses import dataclass

import numpy as np

from charlm.lm.model.level import ABSENT, Level
from charlm.ngram.ids import BEGIN, with_markers

_SMALLEST = 1e-300


@dataclass(frozen=True)
class NgramModel:
    levels: list[Level]
    alpha: float | None = None
    """Stupid backoff's penalty; None for Kneser-Ney."""
    unigram_counts: np.ndarray | None = None
    """What stupid backoff draws from where it knows no context."""
    interpolated: bool = True
    """False if some weights are negative, as in a Katz model."""

    @property
    def order(self) -> int:
        return len(self.levels)

    @property
    def words(self) -> int:
        return len(self.levels[0])

    def scores(self, ids: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """[tokens] The probability or score of each id after those before it in its segment."""
        scores = self.levels[0].weights.take(ids)
        goes_on = np.ones(len(ids), bool)
        goes_on[np.cumsum(lengths) - 1] = False
        matched = np.ones(len(ids), np.int8)
        at, rows = np.arange(len(ids)), ids.astype(np.int64)  # where a known n-gram ends, its row
        for order, level in enumerate(self.levels[1:], start=2):
            contexts = np.flatnonzero(goes_on.take(at))
            at, rows = at.take(contexts) + 1, rows.take(contexts)
            if self.alpha is None:
                scores[at] *= level.backoffs.take(rows)
            possible = np.flatnonzero(matched.take(at) == order - 1)
            at = at.take(possible)
            rows = level.find(rows.take(possible), ids.take(at))
            found = np.flatnonzero(rows != ABSENT)
            at, rows = at.take(found), rows.take(found)
            matched[at] = order
            if self.alpha is None:
                scores[at] = level.probabilities(rows, scores.take(at))
            else:
                scores[at] = level.weights.take(rows)
        if self.alpha is not None:
            before = np.arange(len(ids)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
            scores *= self.alpha ** (np.minimum(before + 1, self.order) - matched)
        return np.maximum(scores, _SMALLEST, out=scores)

    def log10_scores(self, ids: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """[tokens + segments] For each segment without markers: its tokens', then its end's."""
        marked, lengths = with_markers(ids, lengths)
        return np.log10(self.scores(marked, lengths)[marked != BEGIN])

    def start(self, count: int, marked: bool = True) -> np.ndarray:
        """[count, order - 1] A state: the rows of the last 1, 2, … words, here at the beginning."""
        state = np.full((count, self.order - 1), ABSENT)
        state[:, :1] = BEGIN if marked else ABSENT
        return state

    def advance(self, state: np.ndarray, words: np.ndarray) -> np.ndarray:
        return self.rows_after(state[:, : max(0, self.order - 2)], words)[:, : self.order - 1]

    def rows_after(self, state: np.ndarray, words: np.ndarray) -> np.ndarray:
        """[count, state's width + 1] The rows of the n-grams that each word ends."""
        rows = np.full((state.shape[1] + 1, len(words)), ABSENT)
        rows[0], alive = words, np.arange(len(words))
        for n, contexts in enumerate(state.T, start=1):
            alive = alive[contexts.take(alive) != ABSENT]
            found = self.levels[n].find(contexts.take(alive), words.take(alive))
            rows[n, alive] = found
            alive = alive[found != ABSENT]
        return rows.T

    def step(
        self, state: np.ndarray, words: np.ndarray, known: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The next state, and each word's probability or score. `known` counts the words so far."""
        rows = self.rows_after(state, words)
        scores = self.levels[0].weights.take(words)
        for n, level in enumerate(self.levels[1:], start=1):
            found = np.flatnonzero(rows[:, n] != ABSENT)
            ngrams = rows[:, n].take(found)
            if self.alpha is None:
                contexts = np.flatnonzero(state[:, n - 1] != ABSENT)
                scores[contexts] *= level.backoffs.take(state[:, n - 1].take(contexts))
                scores[found] = level.probabilities(ngrams, scores.take(found))
            else:
                scores *= np.where(known >= n, self.alpha, 1)
                scores[found] = level.weights.take(ngrams)
        return rows[:, :-1], np.maximum(scores, _SMALLEST)

    def distribution(self, state: np.ndarray) -> np.ndarray:
        """[count, words] Kneser-Ney's probability of every word."""
        probabilities = np.tile(self.levels[0].weights, (len(state), 1))
        for level, contexts in zip(self.levels[1:], state.T, strict=True):
            known = np.flatnonzero(contexts != ABSENT)
            probabilities[known] *= level.backoffs[contexts[known], None]
            starts = level.starts[contexts[known]]
            sizes = level.starts[contexts[known] + 1] - starts
            rows = np.repeat(starts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
            words = level.words[rows]
            probabilities[np.repeat(known, sizes), words] += level.weights[rows]
        return probabilities
