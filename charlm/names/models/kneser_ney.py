"""The Kneser-Ney character model, with a memory for the contexts that sampling meets again."""

import numpy as np

from charlm.lm.estimate.discounts import estimate
from charlm.lm.model.ngrams import NgramModel
from charlm.names.alphabet import Encoded

ORDER = 6
MOST_REMEMBERED = 10_000_000
"""Contexts times symbols. Each takes 4 bytes."""


def kneser_ney(names: Encoded, symbols: int) -> NgramModel:
    return estimate(names.ids, names.lengths, symbols, ORDER)


def remembering(model: NgramModel) -> NgramModel | Remembered:
    return Remembered(model) if len(model.trie.backoffs) * model.words <= MOST_REMEMBERED else model


class Remembered:
    """Asks the model about each state once.

    Threads may share it: they can only ever write the same values, and mark them last.
    """

    def __init__(self, model: NgramModel) -> None:
        self.start, self.advance, self.model = model.start, model.advance, model
        self.probabilities = np.zeros((len(model.trie.backoffs), model.words), np.float32)
        self.asked = np.zeros(len(self.probabilities), bool)

    def distribution(self, states: np.ndarray) -> np.ndarray:
        if len(new := np.unique(states[~self.asked[states]])):
            self.probabilities[new] = self.model.distribution(new)
            self.asked[new] = True
        return self.probabilities.take(states, axis=0)
