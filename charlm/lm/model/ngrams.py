"""An n-gram model, asked a whole batch at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from charlm.arrays.compiled import Bools, Int32s, kernel
from charlm.arrays.ragged import counting_from
from charlm.lm.model.trie import ROOT, SMALLEST, Trie
from charlm.ngram.ids import BEGIN, END, NOTHING, UNKNOWN

OOV = NOTHING
"""Stands for a token that the model lacks. It is scored as `<unk>`, but counted apart."""

Before = Callable[[], np.ndarray | int]
"""How many words stand before each."""


class Scored(NamedTuple):
    """For each token of some segments, and each end."""

    probabilities: np.ndarray
    rows: np.ndarray
    """Of the longest known n-gram that it ends."""
    oov: np.ndarray


@dataclass(frozen=True)
class NgramModel:
    figures: ClassVar = "log10_prob", "perplexity"
    """What its scores are called."""

    trie: Trie
    bounds: np.ndarray
    """[order + 1] The first row of each order, and the end."""

    @property
    def order(self) -> int:
        return len(self.bounds) - 1

    @property
    def words(self) -> int:
        return int(self.bounds[1])

    def rows_of(self, order: int) -> range:
        return range(self.bounds[order - 1], self.bounds[order])

    def contexts_of(self, order: int) -> range:
        """The rows that an order above the first continues."""
        return range(max(ROOT + 1, self.bounds[order - 2]), self.bounds[order - 1])

    def orders_of(self, rows: np.ndarray) -> np.ndarray:
        return self.bounds.searchsorted(rows, side="right")

    def log10_unigrams(self, words: np.ndarray | int) -> np.ndarray:
        return np.log10(np.maximum(self.trie.probabilities.take(words), SMALLEST))

    def scores(
        self, ids: np.ndarray, lengths: np.ndarray, marked: bool, ends: np.ndarray
    ) -> Scored:
        """Of segments without markers. If `marked`, each follows `<s>`; some `ends` are scored."""
        words, opens, oov = _as_text(np.asarray(ids, np.int32), np.asarray(lengths, np.int32), ends)
        rows, scores = self.trie.walk(words, opens, self.opening(marked), self.order)
        scores = self._finished(rows, scores, lambda: counting_from(int(marked), lengths + ends))
        return Scored(scores, rows, oov)

    def opening(self, marked: bool) -> int:
        """The state in which a segment begins."""
        return BEGIN if marked and self.order > 1 else ROOT

    def start(self, first: np.ndarray) -> np.ndarray:
        """The state after one first id."""
        return self.trie.as_states(first.astype(np.uint32))

    def advance(self, states: np.ndarray, words: np.ndarray) -> np.ndarray:
        return self.step(states, words)[0]

    def step(
        self, states: np.ndarray, words: np.ndarray, before: np.ndarray | int = 0
    ) -> tuple[np.ndarray, np.ndarray]:
        """The next states, and each word's probability. `before` counts the words so far."""
        rows, probabilities = self.match(states, words, before)
        return self.trie.as_states(rows), probabilities

    def match(
        self, states: np.ndarray, words: np.ndarray, before: np.ndarray | int
    ) -> tuple[np.ndarray, np.ndarray]:
        """As `step`, but with the row of the longest known n-gram that each word ends."""
        rows, probabilities = self.trie.step(states.astype(np.uint32), words.astype(np.int32))
        return rows, self._finished(rows, probabilities, lambda: before)

    def distribution(self, states: np.ndarray) -> np.ndarray:
        """[states, words] The probability of every word."""
        trie = self.trie
        probabilities = np.tile(trie.probabilities[: self.words], (len(states), 1))
        longer = np.flatnonzero(states != ROOT)
        if len(longer):
            contexts = states[longer]
            shorter, places = np.unique(trie.suffixes[contexts], return_inverse=True)
            probabilities[longer] = self.distribution(shorter)[places]
            probabilities[longer] *= trie.backoffs[contexts, None]
            starts = trie.starts[contexts].astype(np.int64)
            sizes = trie.starts[contexts + 1] - starts
            rows = counting_from(starts, sizes)
            probabilities[np.repeat(longer, sizes), trie.words[rows]] = trie.probabilities[rows]
        return probabilities

    def _finished(self, rows: np.ndarray, probabilities: np.ndarray, before: Before) -> np.ndarray:
        return probabilities


@dataclass(frozen=True)
class StupidBackoff(NgramModel):
    """It lists relative frequencies, and each order that is given up costs `alpha`.

    It draws from the longest context that has any follower.
    """

    figures: ClassVar = "log10_score", "pseudo_perplexity"

    alpha: float
    unigram_counts: np.ndarray
    firsts: np.ndarray
    """[rows] Where each n-gram first occurs in the corpus, which breaks ties."""

    def _finished(self, rows: np.ndarray, probabilities: np.ndarray, before: Before) -> np.ndarray:
        given_up = np.minimum(before() + 1, self.order) - self.orders_of(rows)
        probabilities *= (self.alpha ** np.arange(self.order)).take(given_up)
        return np.maximum(probabilities, SMALLEST, out=probabilities)


@kernel
def _as_text(ids: Int32s, lengths: Int32s, ends: Bools) -> tuple[Int32s, Bools, Bools]:
    """The words to score, which of them open a segment, and which were `OOV`."""
    words = np.empty(len(ids) + len(ends), np.int32)
    opens, oov = np.zeros(len(words), np.bool_), np.zeros(len(words), np.bool_)
    read = size = 0
    for segment in range(len(lengths)):
        if lengths[segment] or ends[segment]:
            opens[size] = True
        for n in range(lengths[segment]):
            oov[size + n] = ids[read + n] == OOV
            words[size + n] = UNKNOWN if oov[size + n] else ids[read + n]
        read += lengths[segment]
        size += lengths[segment]
        if ends[segment]:
            words[size] = END
            size += 1
    return words[:size], opens[:size], oov[:size]
