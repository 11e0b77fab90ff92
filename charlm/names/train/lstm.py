"""Training the LSTM, and fitting its share in the mixture."""

import numpy as np

from charlm.names.architectures import LSTM
from charlm.names.base.weights import base_for
from charlm.names.models.framework import keras
from charlm.names.models.lstm import Lstm, Mixture, in_style
from charlm.names.models.predictor import Weights, step_probabilities
from charlm.names.options import TrainOptions
from charlm.names.train.epochs import Checkpoint
from charlm.names.train.lstm_network import Learner, build_network
from charlm.names.train.material import Material
from charlm.names.train.settings import MOST_FROM_THE_BASE, settings_for, tuning_settings_for
from charlm.runtime.stopping import stop_if_asked
from charlm.runtime.workers import Workers

# A handful of validation names can favour anything, so neither model is ever left out.
SHARES = np.linspace(0.3, 0.95, 14).round(2)
SPREAD_OF_SHARES = 0.08
"""Between lists of one size. It tells how much evidence a share far from the usual one needs."""


class Training:
    """Two networks learn side by side from the same start. One never sees the validation names,
    and tells when to stop. The other sees every name, and is the one published.
    """

    def __init__(self, material: Material, options: TrainOptions) -> None:
        self.material, names, held = material, material.names, material.held
        characters = len(names.ids) + len(names)
        tuning = tuning_settings_for(characters, len(material.groups), options.epochs)
        is_helped = characters <= MOST_FROM_THE_BASE
        self.base = base_for(material.alphabet, names, tuning.units) if is_helped else None
        self.settings = tuning if self.base else settings_for(characters)
        self.stopping = self.settings.stopping
        self.lists = [material.examples.take(np.flatnonzero(~held))]
        if held.mean() > 0.01:
            self.lists.append(material.examples)
        self.rngs = np.random.default_rng(options.seed).spawn(len(self.lists))
        sizes, seed = (material.alphabet.symbols, len(material.groups)), options.seed % 2**30
        self.learners = [Learner(*sizes, self.settings, seed, self.base) for _ in self.lists]

    def run_epoch(self) -> float:
        networks = len(self.lists)
        loss, *_ = Workers.local().here(networks).stream(self._pass, range(networks))
        return loss

    def _pass(self, network: int) -> float:
        learner, names, rng = self.learners[network], self.lists[network], self.rngs[network]
        losses = []
        for batch in names.take(rng.permutation(len(names))).batches(self.settings):
            stop_if_asked()
            losses.append(learner.learn(batch))
        return float(np.mean(losses))

    def checkpoint(self) -> Checkpoint:
        material, groups = self.material, self.material.groups
        judged, published = (self.learners[n].averaged_weights() for n in (0, -1))
        lstms = [Lstm(in_style(judged, number)) for number in range(len(groups))]
        by_lstm = np.concatenate(
            list(map(step_probabilities, lstms, (g.validation for g in groups), strict=True))
        )
        share, nats = self._share(by_lstm)
        weights = published if material.is_grouped else in_style(published, 0)
        return Checkpoint(
            Mixture(lstms[0], groups[0].baseline, share),
            nats,
            weights | {"share": np.array(share)},
            {"lstm_share": share, "pretrained": int(bool(self.base))},
        )

    def _share(self, by_lstm: np.ndarray) -> tuple[float, float]:
        """The likeliest share, and its nats a character."""
        by_ngrams = self.material.baseline_probabilities
        nats = [
            self.material.nats_per_char(own * by_lstm + (1 - own) * by_ngrams) for own in SHARES
        ]
        surprise = ((SHARES - self.settings.usual_share) / SPREAD_OF_SHARES) ** 2 / 2
        best = np.argmin(nats + surprise / len(by_lstm))
        return float(SHARES[best]), nats[best]

    def published(self, weights: Weights) -> keras.Model:
        symbols, groups = self.material.alphabet.symbols, len(self.material.groups)
        if self.material.is_grouped:
            embeddings = [in_style(weights, number)["embedding"] for number in range(groups)]
            weights = weights | {"embedding": np.concatenate(embeddings)}
        network = build_network(symbols, self.settings, seed=0, groups=groups)
        network.set_weights([weights[name] for name in LSTM.network_weights])
        return network
