"""The whole-name LSTM in Keras, and its compiled training step.

A batch is a slice of names laid end to end in several lanes, so nothing is spent on padding. The
state is reset where a name starts, and carried into the next batch where a name is cut.

Each group of names has a *style*: a vector that is added to the embedding of every character.
"""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from charlm.names.architectures import LSTM
from charlm.names.models.framework import keras, tf
from charlm.names.models.predictor import Weights
from charlm.names.train.batches import Batch
from charlm.names.train.settings import Settings
from charlm.ngram.ids import BEGIN

State = tuple[tf.Tensor, ...]
Tensors = dict[str, tf.Variable]
BETA_1, BETA_2 = 0.9, 0.99


def build_network(symbols: int, settings: Settings, seed: int, groups: int = 1) -> keras.Model:
    """Ids [names, characters] -> logits of the next id [names, characters, symbols].

    With several groups, each has ids of its own: those of the first, plus `group * symbols`.
    """
    initializers = keras.initializers
    spread = initializers.RandomNormal(stddev=0.3, seed=seed)
    return keras.Sequential(
        [
            keras.Input((None,), dtype="int32"),
            keras.layers.Embedding(groups * symbols, settings.embedding, spread),
            keras.layers.LSTM(
                settings.units,
                return_sequences=True,
                kernel_initializer=initializers.GlorotUniform(seed + 1),
                recurrent_initializer=initializers.GlorotUniform(seed + 2),
            ),
            keras.layers.Dense(symbols, kernel_initializer=initializers.GlorotUniform(seed + 3)),
        ]
    )


class Variables(NamedTuple):
    weights: Tensors
    """The network's, and the `styles`."""
    average: Tensors
    """Running, of the weights. It predicts better than they do."""
    mean: Tensors
    square: Tensors
    """Adam's two moments of each gradient."""
    carried: State
    steps: tf.Variable
    learning_rate: tf.Variable


class Learner:
    """A network in training. Those with the same settings and seed share one compiled step."""

    def __init__(
        self, symbols: int, groups: int, settings: Settings, seed: int, start: Weights | None = None
    ) -> None:
        self.settings = settings
        start = start or LSTM.named(build_network(symbols, settings, seed).get_weights())
        start = start | {"styles": np.zeros((groups, settings.embedding), np.float32)}
        zeros = {name: np.zeros_like(values) for name, values in start.items()}
        blank = np.zeros((settings.lanes, settings.units), np.float32)
        values = start, start, zeros, zeros, (blank, blank), 0, settings.learning_rate
        self.variables = Variables(*tf.nest.map_structure(tf.Variable, values))
        shape = (settings.steps, settings.lanes)
        ids, importance = tf.TensorSpec(shape, tf.int32), tf.TensorSpec(shape, tf.float32)
        batch = Batch(ids, ids, ids, importance)
        self._step = _compiled_step(settings, seed).get_concrete_function(self.variables, batch)

    def learn(self, batch: Batch) -> float:
        """Take one step, and return its loss."""
        return float(self._step(self.variables, Batch(*map(tf.constant, batch))))

    def averaged_weights(self) -> Weights:
        weights = {name: average.numpy() for name, average in self.variables.average.items()}
        return weights | {"styles": weights["styles"] * self.settings.style_pace}


@lru_cache(maxsize=1)
def _compiled_step(settings: Settings, seed: int) -> tf.types.experimental.PolymorphicFunction:
    """Tracing and compiling it is most of the time that a short list takes."""
    return tf.function(partial(_step, settings, seed), jit_compile=True, autograph=False)


def _step(settings: Settings, seed: int, variables: Variables, batch: Batch) -> tf.Tensor:
    with tf.GradientTape() as tape:
        predicted = logits(settings, seed, variables, batch)
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(batch.targets, predicted)
        total = tf.reduce_sum(losses * batch.importance)
        loss = tf.math.divide_no_nan(total, tf.reduce_sum(batch.importance))
    gradients = tape.gradient(loss, variables.weights)
    done = tf.cast(variables.steps.assign_add(1), tf.float32)
    # AdamW (Loshchilov and Hutter 2019). Keras's is bound to one network's variables.
    pace = variables.learning_rate * tf.sqrt(1 - BETA_2**done) / (1 - BETA_1**done)
    decay = variables.learning_rate * settings.weight_decay
    # A short memory at first, or the start would linger in the average.
    kept = tf.minimum(settings.averaging, done / (done + 9))
    for name, weight in variables.weights.items():
        gradient = tf.convert_to_tensor(gradients[name])
        mean = _drift(variables.mean[name], gradient, BETA_1)
        square = _drift(variables.square[name], gradient**2, BETA_2)
        weight.assign_sub(decay * weight + pace * mean / (tf.sqrt(square) + 1e-7))
        _drift(variables.average[name], weight, kept)
    return loss


def _drift(average: tf.Variable, value: tf.Tensor, kept: float | tf.Tensor) -> tf.Tensor:
    return average.assign(kept * average + (1 - kept) * value)


def logits(settings: Settings, seed: int, variables: Variables, batch: Batch) -> tf.Tensor:
    """The layers of `build_network`, with styles, dropout and resets: [steps, lanes, symbols]."""
    weights = variables.weights

    def drop(values: tf.Tensor, rate: float, place: int) -> tf.Tensor:
        """It depends only on the seed, the step and the place in the network."""
        # On a CPU, the default generator would take as long as the rest of the step.
        own = tf.stack([seed, 3 * variables.steps + place])
        return tf.nn.experimental.stateless_dropout(values, rate, own, "threefry")

    def read(state: State, column: State) -> State:
        embedded, continues = column
        hidden, cell = (part * continues for part in state)
        gates = embedded @ kernel + hidden @ recurrent + bias
        admit, keep, candidate, show = tf.split(gates, 4, axis=1)
        cell = tf.sigmoid(keep) * cell + tf.sigmoid(admit) * tf.tanh(candidate)
        return tf.sigmoid(show) * tf.tanh(cell), cell

    embedded = drop(tf.gather(weights["embedding"], batch.inputs), settings.embedding_dropout, 0)
    # Adam moves every weight about equally far, so a factor is what lets a style move faster.
    embedded += settings.style_pace * tf.gather(weights["styles"], batch.groups)
    # Dropping recurrent weights, once a batch (Merity et al. 2018), is what saves small lists.
    recurrent = drop(tf.identity(weights["recurrent"]), settings.recurrent_dropout, 1)
    kernel, bias = tf.identity(weights["kernel"]), tf.identity(weights["bias"])
    continues = tf.cast(batch.inputs != BEGIN, tf.float32)[..., None]
    states = tf.scan(read, (embedded, continues), tuple(map(tf.identity, variables.carried)))
    for carried, state in zip(variables.carried, states, strict=True):
        carried.assign(state[-1])
    shown = drop(states[0], settings.output_dropout, 2)
    return tf.tensordot(shown, weights["output"], 1) + weights["output_bias"]
