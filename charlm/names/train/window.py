"""Training the window model."""

import numpy as np

from charlm.errors import InputError
from charlm.names.architectures import WINDOW
from charlm.names.models.framework import keras, tf
from charlm.names.models.predictor import Weights, step_probabilities
from charlm.names.models.window import WindowModel, build_network, count_openings
from charlm.names.options import TrainOptions
from charlm.names.train.epochs import Checkpoint
from charlm.names.train.material import Material
from charlm.names.train.settings import Stopping

BATCH = 64
MOST_EPOCHS = 180
MOST_ROWS = 30_000_000
"""Of all epochs together, so that a long list gets fewer of them."""
WIDEST_ALPHABET = 500


class Training:
    def __init__(self, material: Material, options: TrainOptions) -> None:
        if (characters := len(material.alphabet.characters)) > WIDEST_ALPHABET:
            raise InputError(
                f"The list has {characters:,} different characters, and the window model's limit "
                f"is {WIDEST_ALPHABET}. Use --architecture lstm."
            )
        symbols, window, seed = material.alphabet.symbols, options.window, options.seed % 2**30

        def openings(counts: np.ndarray) -> np.ndarray:
            repeated = material.names.take(np.repeat(np.arange(len(counts)), counts))
            return count_openings(repeated, symbols, window)

        self.network = build_network(symbols, window, material.longest, seed)
        self.material, self.openings = material, openings(material.counts)
        self.predictor = WindowModel(self.network, openings(material.counts * ~material.held))
        rows = material.sequences.filter(split="train")
        ids = rows["ids"].list.to_array(window)
        self.columns = [c.to_numpy().astype(np.int32) for c in (ids, rows["length"], rows["next"])]
        self.batches = -(-rows.height // BATCH)
        most_epochs = int(np.clip(MOST_ROWS // rows.height, 3, MOST_EPOCHS))
        self.stopping = Stopping(most_epochs, patience=max(3, min(30, 4000 // self.batches)))
        self.rng = np.random.default_rng(seed)
        self.optimizer = keras.optimizers.Adam()
        self.optimizer.build(self.network.trainable_variables)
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
        (group,) = self.material.groups
        nats = self.material.nats_per_char(step_probabilities(self.predictor, group.validation))
        weights = WINDOW.named(self.network.get_weights()) | {"openings": self.openings}
        return Checkpoint(self.predictor, nats, weights)

    def published(self, weights: Weights) -> keras.Model:
        self.network.set_weights([weights[name] for name in WINDOW.network_weights])
        return self.network
