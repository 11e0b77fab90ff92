"""Several models as one, which mixes their predictions of each next character."""

from collections.abc import Iterator, Sequence

import numpy as np

from charlm.names.alphabet import Alphabet
from charlm.names.models.predictor import Predictor, State


class Blend(Predictor):
    """A model reads a character that it lacks as its plain letter, or else as an unknown one."""

    def __init__(
        self, parts: Sequence[tuple[Predictor, Alphabet]], weights: Sequence[float], whole: Alphabet
    ) -> None:
        self.symbols = whole.symbols
        self.predictors = [predictor for predictor, _ in parts]
        self.shares = [weight / sum(weights) for weight in weights]
        self.reads = [alphabet.nearest(whole) for _, alphabet in parts]
        self.writes = [whole.nearest(alphabet) for _, alphabet in parts]
        self.sizes = [len(predictor.start(1)) for predictor in self.predictors]

    def start(self, count: int) -> State:
        return tuple(array for own in self.predictors for array in own.start(count))

    def advance(self, state: State, ids: np.ndarray) -> State:
        parts = zip(self.predictors, self._states(state), self.reads, strict=True)
        return tuple(array for own, part, reads in parts for array in own.advance(part, reads[ids]))

    def distribution(self, state: State) -> np.ndarray:
        mixed = np.zeros((len(state[0]), self.symbols), np.float32)
        parts = zip(self.predictors, self._states(state), self.writes, self.shares, strict=True)
        for own, part, writes, share in parts:
            mixed[:, writes] += share * own.distribution(part)
        return mixed

    def _states(self, state: State) -> Iterator[State]:
        for size in self.sizes:
            yield state[:size]
            state = state[size:]
