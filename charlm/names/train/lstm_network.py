"""The whole-name LSTM in Keras, and its compiled training step.

A batch is a slice of names laid end to end in several lanes, so nothing is spent on padding. The
state is reset where a name starts, and carried into the next batch where a name is cut.
"""

import numpy as np

from charlm.names.models.framework import keras, tf
from charlm.names.train.settings import Settings
from charlm.ngram.ids import BEGIN, NOTHING

State = tuple[tf.Tensor, ...]


def build_network(symbols: int, settings: Settings, seed: int) -> keras.Model:
    """Ids [names, characters] -> logits of the next id [names, characters, symbols]."""
    initializers = keras.initializers
    return keras.Sequential(
        [
            keras.Input((None,), dtype="int32"),
            keras.layers.Embedding(
                symbols, settings.embedding, initializers.RandomNormal(stddev=0.3, seed=seed)
            ),
            keras.layers.LSTM(
                settings.units,
                return_sequences=True,
                kernel_initializer=initializers.GlorotUniform(seed + 1),
                recurrent_initializer=initializers.GlorotUniform(seed + 2),
            ),
            keras.layers.Dense(symbols, kernel_initializer=initializers.GlorotUniform(seed + 3)),
        ]
    )


class Learner:
    """A network in training, and the running average of its weights, which predicts better."""

    def __init__(self, symbols: int, settings: Settings, seed: int) -> None:
        self.settings, self.seed = settings, seed
        self.network = build_network(symbols, settings, seed)
        self.weights = self.network.trainable_variables
        self.average = [tf.Variable(weight.numpy()) for weight in self.weights]
        self.carried = [tf.Variable(tf.zeros((settings.lanes, settings.units))) for _ in range(2)]
        self.optimizer = keras.optimizers.AdamW(
            settings.learning_rate, weight_decay=settings.weight_decay, beta_2=0.99
        )
        self.optimizer.build(self.weights)
        batch = tf.TensorSpec((settings.steps, settings.lanes), tf.int32)
        compiled = tf.function(self._step, jit_compile=True, autograph=False)
        self._compiled = compiled.get_concrete_function(batch, batch)

    def learn(self, inputs: np.ndarray, targets: np.ndarray) -> float:
        """Take one step, and return its loss."""
        return float(self._compiled(tf.constant(inputs), tf.constant(targets)))

    def averaged_weights(self) -> list[np.ndarray]:
        return [average.numpy() for average in self.average]

    def _step(self, inputs: tf.Tensor, targets: tf.Tensor) -> tf.Tensor:
        """Learn from ids [steps, lanes]; targets that are padding count for nothing."""
        with tf.GradientTape() as tape:
            losses = tf.nn.sparse_softmax_cross_entropy_with_logits(targets, self.logits(inputs))
            counted = tf.cast(targets != NOTHING, tf.float32)
            loss = tf.math.divide_no_nan(tf.reduce_sum(losses * counted), tf.reduce_sum(counted))
        gradients = [tf.convert_to_tensor(g) for g in tape.gradient(loss, self.weights)]
        self.optimizer.apply(gradients)
        done = tf.cast(self.optimizer.iterations, tf.float32)
        # A short memory at first, or the random start would linger in the average.
        kept = tf.minimum(self.settings.averaging, done / (done + 9))
        for average, weight in zip(self.average, self.weights, strict=True):
            average.assign(kept * average + (1 - kept) * weight)
        return loss

    def logits(self, inputs: tf.Tensor) -> tf.Tensor:
        """The network's layers with dropout and resets: [steps, lanes, symbols]."""
        embedding, lstm, dense = self.network.layers

        def read(state: State, column: State) -> State:
            embedded, continues = column
            return tuple(lstm.cell.call(embedded, [part * continues for part in state])[1])

        embedded = self._drop(embedding(inputs), self.settings.embedding_dropout, 0)
        continues = tf.cast(inputs != BEGIN, tf.float32)[..., None]
        # Dropping recurrent weights, once a batch (Merity et al. 2018), is what saves small lists.
        recurrent = lstm.cell.recurrent_kernel
        thinned = self._drop(recurrent.value, self.settings.recurrent_dropout, 1)
        values = [(w, thinned if w is recurrent else tf.identity(w.value)) for w in lstm.weights]
        with keras.StatelessScope(values):
            states = tf.scan(read, (embedded, continues), tuple(map(tf.identity, self.carried)))
        for carried, state in zip(self.carried, states, strict=True):
            carried.assign(state[-1])
        return dense(self._drop(states[0], self.settings.output_dropout, 2))

    def _drop(self, values: tf.Tensor, rate: float, place: int) -> tf.Tensor:
        """Dropout that depends only on the seed, the step and the place in the network."""
        step = tf.cast(self.optimizer.iterations, tf.int32)
        seed = tf.stack([self.seed, 3 * step + place])
        # On a CPU, the default generator would take as long as the rest of the step.
        return tf.nn.experimental.stateless_dropout(values, rate, seed, "threefry")
