"""The window model: a table for a name's first characters, and a network for the rest."""

import numpy as np

from charlm.arrays.drawing import reshape
from charlm.names.alphabet import Encoded
from charlm.names.architectures import WINDOW
from charlm.names.models.framework import keras, tf
from charlm.names.models.lstm import NEVER_NEXT, summing_to_one
from charlm.names.models.predictor import Predictor, State, Weights
from charlm.ngram.ids import BEGIN, END, FIRST_WORD

DROPOUT = 0.3


def build_network(symbols: int, window: int, longest: int, seed: int) -> keras.Model:
    """A window's ids and the length so far -> the probability of each next id."""
    layers, glorot = keras.layers, keras.initializers.GlorotUniform

    def lstm(seed: int, **settings: object) -> keras.Layer:
        return layers.LSTM(
            symbols - FIRST_WORD + 1,
            dropout=DROPOUT,
            unroll=True,
            kernel_initializer=glorot(seed),
            recurrent_initializer=keras.initializers.Orthogonal(seed=seed),
            seed=seed,
            **settings,
        )

    ids, length = keras.Input((window,), dtype="int32"), keras.Input((), dtype="int32")
    run = keras.ops.one_hot(ids, symbols)
    joined = layers.Concatenate()(
        [
            lstm(seed, activation="relu")(run),
            lstm(seed + 1, go_backwards=True)(run),
            keras.ops.one_hot(length, longest + 1),
        ]
    )
    following = layers.Dense(symbols, activation="softmax", kernel_initializer=glorot(seed + 2))
    return keras.Model([ids, length], following(joined))


def count_openings(names: Encoded, symbols: int, window: int) -> np.ndarray:
    """How often each id follows another in the first positions: [window, previous, next]."""
    counts = np.zeros((window, symbols, symbols), np.int32)
    stream, starts = names.with_ends(), names.starts + np.arange(len(names))
    for position in range(window):
        at = starts[names.lengths >= position] + position
        np.add.at(counts[position], (stream[at - 1] if position else BEGIN, stream[at]), 1)
    return counts


class WindowModel(Predictor):
    """Its state is the last `window` ids and the length so far."""

    def __init__(self, network: keras.Model, openings: np.ndarray) -> None:
        self.openings = openings
        self.window, self.symbols, _ = openings.shape
        compiled = tf.function(lambda ids, length: network([ids, length]), autograph=False)
        self.predict = compiled.get_concrete_function(
            tf.TensorSpec((None, self.window), tf.int32), tf.TensorSpec((None,), tf.int32)
        )

    def start(self, count: int) -> State:
        return np.full((count, self.window), BEGIN, np.int32), np.zeros(count, np.int32)

    def advance(self, state: State, ids: np.ndarray) -> State:
        return np.column_stack([state[0][:, 1:], ids]).astype(np.int32), state[1] + 1

    def distribution(self, state: State) -> np.ndarray:
        weights = self.predict(*map(tf.constant, state)).numpy() + np.float32(1e-30)
        opening, counts = self._opening(state)
        weights[opening] = counts + 1
        weights[:, NEVER_NEXT] = 0
        weights[state[1] == 0, END] = 0
        return summing_to_one(weights)

    def temper(self, state: State, weights: np.ndarray, temperature: float) -> np.ndarray:
        """Openings follow the plain counts, wherever those allow anything, at any temperature."""
        opening, counts = self._opening(state)
        counts = counts * (weights[opening] > 0)
        first = np.where(counts.any(axis=1, keepdims=True), counts, weights[opening])
        weights = reshape(weights, temperature)
        weights[opening] = first
        return weights

    def _opening(self, state: State) -> tuple[np.ndarray, np.ndarray]:
        """The rows that are still within their first window, and the counts of what follows."""
        ids, length = state
        rows = np.flatnonzero(length < self.window)
        return rows, self.openings[length[rows], ids[rows, -1]]


def predictor(weights: Weights, known: Encoded, symbols: int) -> Predictor:
    network = build_network(symbols, len(weights["openings"]), int(known.lengths.max()), seed=0)
    network.set_weights([weights[name] for name in WINDOW.network_weights])
    return WindowModel(network, weights["openings"])
