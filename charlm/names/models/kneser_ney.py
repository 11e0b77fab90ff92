"""The Kneser-Ney character model, with a memory for the contexts that sampling meets again."""

import numpy as np

from charlm.lm.estimate.discounts import estimate
from charlm.lm.model.level import ABSENT
from charlm.lm.model.ngrams import NgramModel
from charlm.names.alphabet import Encoded

ORDER = 6
MOST_REMEMBERED = 10_000_000
"""Contexts times symbols. Each takes 8 bytes."""


def kneser_ney(names: Encoded, symbols: int) -> NgramModel:
    return estimate(names.ids, names.lengths, symbols, ORDER)


def remembering(model: NgramModel) -> "NgramModel | Remembered":
    contexts = sum(map(len, model.levels[:-1]))
    return Remembered(model) if contexts * model.words <= MOST_REMEMBERED else model


class Remembered:
    """Asks the model about each context once. A state is the number of its longest known context.

    Threads may share it: they can only ever write the same values, and mark them last.
    """

    def __init__(self, model: NgramModel) -> None:
        self.model = model
        *self.offsets, contexts = np.cumsum([0, *map(len, model.levels[:-1])])
        self.states = np.zeros((contexts, model.order - 1), np.int64)
        self.successors = np.zeros((contexts, model.words), np.int32)  # 0 until it is known
        self.probabilities = np.zeros((contexts, model.words), np.float32)
        self.asked = np.zeros(contexts, bool)

    def start(self, conditions: np.ndarray) -> np.ndarray:
        return self._number(self.model.start(conditions))

    def advance(self, contexts: np.ndarray, ids: np.ndarray) -> np.ndarray:
        following = self.successors[contexts, ids]
        if len(new := np.flatnonzero(following == 0)):
            following[new] = self._number(self.model.advance(self.states[contexts[new]], ids[new]))
            self.successors[contexts[new], ids[new]] = following[new]
        return following

    def distribution(self, contexts: np.ndarray) -> np.ndarray:
        if len(new := np.unique(contexts[~self.asked[contexts]])):
            self.probabilities[new] = self.model.distribution(self.states[new])
            self.asked[new] = True
        return self.probabilities.take(contexts, axis=0)

    def _number(self, states: np.ndarray) -> np.ndarray:
        contexts = np.where(states == ABSENT, 0, states + self.offsets).max(axis=1)
        self.states[contexts] = states
        return contexts
