"""What sampling and scoring ask of a model, and the scoring of given names."""

from abc import ABC, abstractmethod

import numpy as np

from charlm.arrays.drawing import reshape
from charlm.names.alphabet import Encoded

Weights = dict[str, np.ndarray]
State = tuple[np.ndarray, ...]
"""What a model remembers of some unfinished names: arrays with one row for each."""


class Predictor(ABC):
    symbols: int

    @abstractmethod
    def start(self, count: int) -> State:
        """The state of so many names that have no character yet."""

    @abstractmethod
    def advance(self, state: State, ids: np.ndarray) -> State:
        """The state after one more character in each row."""

    @abstractmethod
    def distribution(self, state: State) -> np.ndarray:
        """The probability of each next id, the end included: a new array [rows, symbols]."""

    def temper(self, state: State, weights: np.ndarray, temperature: float) -> np.ndarray:
        """The weights to draw from, given the probabilities of the ids that are allowed."""
        return reshape(weights, temperature)

    @property
    def block(self) -> int:
        """Rows to step at once: enough to hide Python's overhead, and few enough for the cache."""
        return max(128, min(4096, 2**19 // self.symbols))


def rows_of(state: State, rows: np.ndarray | slice) -> State:
    return tuple(p[rows] if isinstance(rows, slice) else p.take(rows, axis=0) for p in state)


def step_probabilities(predictor: Predictor, names: Encoded) -> np.ndarray:
    """The probability of each character and each end, in the order of `names.with_ends()`."""
    targets = names.with_ends()
    probabilities = np.empty(len(targets))
    # Longest first, so that the unfinished names are always the leading rows.
    order = np.argsort(-names.lengths, kind="stable")
    for first in range(0, len(names), predictor.block):
        block = order[first : first + predictor.block]
        at, lengths = names.starts[block] + block, names.lengths[block]
        state = predictor.start(len(block))
        for depth in range(lengths[0] + 1):
            probabilities[at] = predictor.distribution(state)[np.arange(len(at)), targets[at]]
            if unfinished := np.count_nonzero(lengths > depth):
                at = at[:unfinished]
                state = predictor.advance(rows_of(state, slice(unfinished)), targets[at])
                at = at + 1
    return probabilities


def log10_probabilities(predictor: Predictor, names: Encoded) -> np.ndarray:
    """Of each whole name, its end included."""
    steps = np.log10(step_probabilities(predictor, names))
    return np.add.reduceat(steps, names.starts + np.arange(len(names)))
