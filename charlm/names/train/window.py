"""Training the window model."""

import numpy as np
import polars as pl

from charlm.names.alphabet import Encoded
from charlm.names.models.framework import keras, tf
from charlm.names.models.predictor import nats_per_char, step_probabilities
from charlm.names.models.window import WindowModel
from charlm.names.train.epochs import Checkpoint

BATCH = 64
MOST_EPOCHS = 180
MOST_ROWS = 30_000_000
"""Of all epochs together, so that a long list gets fewer of them."""


class WindowSession:
    def __init__(
        self,
        network: keras.Model,
        openings: np.ndarray,
        rows: pl.DataFrame,
        validation: Encoded,
        seed: int,
    ) -> None:
        """Neither the sequence `rows` nor the `openings` include the validation names."""
        self.network, self.validation = network, validation
        self.predictor = WindowModel(network, openings)
        ids = rows["ids"].list.to_array(len(openings))
        self.columns = [c.to_numpy().astype(np.int32) for c in (ids, rows["length"], rows["next"])]
        self.batches = -(-rows.height // BATCH)
        self.most_epochs = int(np.clip(MOST_ROWS // rows.height, 3, MOST_EPOCHS))
        self.patience = max(3, min(30, 4000 // self.batches))
        self.rng = np.random.default_rng(seed)
        self.optimizer = keras.optimizers.Adam()
        self.optimizer.build(network.trainable_variables)
        self.learn = tf.function(self._pass, jit_compile=True, autograph=False)

    def run_epoch(self) -> float:
        order = np.resize(self.rng.permutation(len(self.columns[0])), (self.batches, BATCH))
        return float(self.learn(*(column[order] for column in self.columns))) / self.batches

    def _pass(self, ids: tf.Tensor, lengths: tf.Tensor, following: tf.Tensor) -> tf.Tensor:
        """One step for each batch. Returns the sum of their losses."""

        def step(total: tf.Tensor, batch: tuple[tf.Tensor, ...]) -> tf.Tensor:
            with tf.GradientTape() as tape:
                predicted = self.network(list(batch[:2]), training=True)
                loss = keras.losses.SparseCategoricalCrossentropy()(batch[2], predicted)
            self.optimizer.apply(tape.gradient(loss, self.network.trainable_variables))
            return total + loss

        return tf.foldl(step, (ids, lengths, following), tf.zeros(()))

    def checkpoint(self) -> Checkpoint:
        nats = nats_per_char(step_probabilities(self.predictor, self.validation))
        return Checkpoint(self.predictor, nats, self.network.get_weights())
