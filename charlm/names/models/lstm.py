"""The trained LSTM in NumPy, and its mixture with Kneser-Ney. Neither needs TensorFlow."""

import numpy as np

from charlm.lm.model.ngrams import NgramModel
from charlm.names.alphabet import Encoded
from charlm.names.models.kneser_ney import Remembered, kneser_ney, remembering
from charlm.names.models.predictor import Predictor, State, Weights, rows_of
from charlm.ngram.ids import BEGIN, END, NOTHING, UNKNOWN

NEVER_NEXT = [NOTHING, BEGIN, UNKNOWN]
_CACHED_ROWS = 512


class Lstm(Predictor):
    """Repeats what Keras computes for `build_network`, and is tested against it."""

    def __init__(self, weights: Weights) -> None:
        self.output, self.output_bias = weights["output"], weights["output_bias"]
        self.symbols, self.units = len(weights["embedding"]), len(weights["recurrent"])
        # sigmoid(x) = (1 + tanh(x / 2)) / 2, so one tanh serves Keras's gates i, f, g and o.
        halves = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), self.units)
        inputs = weights["embedding"] @ weights["kernel"] + weights["bias"]
        self.inputs = self._by_gate(inputs * halves)
        self.recurrent = self._by_gate(weights["recurrent"] * halves)

    def _by_gate(self, matrix: np.ndarray) -> np.ndarray:
        """[rows, 4 * units] -> [4, rows, units], so that each gate is contiguous."""
        return np.ascontiguousarray(matrix.reshape(-1, 4, self.units).swapaxes(0, 1))

    def start(self, count: int) -> State:
        zeros = np.zeros((1, self.units), np.float32)
        return rows_of(self.advance((zeros, zeros), np.array([BEGIN])), np.zeros(count, int))

    def advance(self, state: State, ids: np.ndarray) -> State:
        hidden, cell = np.empty_like(state[0]), np.empty_like(state[1])
        for first in range(0, len(ids), _CACHED_ROWS):
            rows = slice(first, first + _CACHED_ROWS)
            gates = state[0][rows] @ self.recurrent  # [4, rows, units]
            gates += self.inputs.take(ids[rows], axis=1)
            admit, keep, candidate, show = np.tanh(gates, out=gates)
            for sigmoid in (gates[:2], show):
                sigmoid *= 0.5
                sigmoid += 0.5
            keep *= state[1][rows]
            admit *= candidate
            np.add(keep, admit, out=cell[rows])
            np.multiply(show, np.tanh(cell[rows], out=keep), out=hidden[rows])
        return hidden, cell

    def distribution(self, state: State) -> np.ndarray:
        logits = state[0] @ self.output + self.output_bias
        logits -= logits.max(axis=1, keepdims=True)
        return summing_to_one(np.exp(logits, out=logits))


class Mixture(Predictor):
    """`share` of the LSTM's probability, and the rest from the Kneser-Ney character model."""

    def __init__(self, lstm: Lstm, ngrams: NgramModel | Remembered, share: float) -> None:
        self.lstm, self.ngrams, self.share, self.symbols = lstm, ngrams, share, lstm.symbols

    def start(self, count: int) -> State:
        context, empty = self.ngrams.start(np.full(count, BEGIN)), np.ones(count, bool)
        return *self.lstm.start(count), context, empty

    def advance(self, state: State, ids: np.ndarray) -> State:
        context = self.ngrams.advance(state[2], ids)
        return *self.lstm.advance(state[:2], ids), context, np.zeros(len(ids), bool)

    def distribution(self, state: State) -> np.ndarray:
        hidden, cell, context, empty = state
        mixed = self.lstm.distribution((hidden, cell))
        mixed *= self.share
        mixed += (1 - self.share) * self.ngrams.distribution(context)
        mixed[:, NEVER_NEXT] = 0
        mixed[empty, END] = 0
        return summing_to_one(mixed)


def predictor(weights: Weights, known: Encoded, symbols: int) -> Predictor:
    return Mixture(Lstm(weights), remembering(kneser_ney(known, symbols)), float(weights["share"]))


def in_style(weights: Weights, group: int) -> Weights:
    """The plain network that writes as one group does."""
    plain = {name: values for name, values in weights.items() if name != "styles"}
    return plain | {"embedding": weights["embedding"] + weights["styles"][group]}


def narrowed(weights: Weights, ids: np.ndarray) -> Weights:
    """The network that reads and writes only these ids, numbered anew."""
    return weights | {
        "embedding": weights["embedding"][ids],
        "output": weights["output"][:, ids],
        "output_bias": weights["output_bias"][ids],
    }


def summing_to_one(weights: np.ndarray) -> np.ndarray:
    """Scales rows in place. A product with ones is far quicker than `sum` over short rows."""
    weights /= (weights @ np.ones(weights.shape[1], weights.dtype))[:, None]
    return weights
