"""Training the LSTM, and fitting its share in the mixture."""

import numpy as np

from charlm.names.alphabet import Encoded
from charlm.names.architectures import LSTM
from charlm.names.models.lstm import Lstm, Mixture
from charlm.names.models.predictor import nats_per_char, step_probabilities
from charlm.names.options import TrainOptions
from charlm.names.train.epochs import Checkpoint, Material
from charlm.names.train.lstm_network import Learner
from charlm.names.train.settings import Settings, settings_for
from charlm.ngram.ids import BEGIN, END, NOTHING
from charlm.runtime.stopping import stop_if_asked
from charlm.runtime.workers import Workers

# A handful of validation names can favour anything, so neither model is ever left out.
SHARES = np.linspace(0.3, 0.9, 13)


class Training:
    """Two networks learn side by side from the same start. One never sees the validation names,
    and tells when to stop. The other sees every name, and is the one published.
    """

    def __init__(self, material: Material, options: TrainOptions) -> None:
        names, held = Encoded.from_lists(material.sequences["ids"]), material.held
        self.material = material
        self.settings = settings_for(len(names.ids) + len(names))
        self.most_epochs, self.patience = self.settings.most_epochs, self.settings.patience
        self.lists = [names.take(np.flatnonzero(~held))]
        if held.mean() > 0.01:
            self.lists.append(names)
        self.rngs = np.random.default_rng(options.seed).spawn(len(self.lists))
        symbols, seed = material.alphabet.symbols, options.seed % 2**30
        self.learners = [Learner(symbols, self.settings, seed) for _ in self.lists]
        self.network = self.learners[-1].network

    def run_epoch(self) -> float:
        networks = len(self.lists)
        loss, *_ = Workers.local().here(networks).stream(self._pass, range(networks))
        return loss

    def _pass(self, network: int) -> float:
        learner, names, rng = self.learners[network], self.lists[network], self.rngs[network]
        inputs, targets = batches(names.take(rng.permutation(len(names))), self.settings)
        losses = []
        for batch in zip(inputs, targets, strict=True):
            stop_if_asked()
            losses.append(learner.learn(*batch))
        return float(np.mean(losses))

    def checkpoint(self) -> Checkpoint:
        judged, published = (LSTM.named(self.learners[n].averaged_weights()) for n in (0, -1))
        lstm = Lstm(judged)
        by_lstm = step_probabilities(lstm, self.material.validation)
        by_ngrams = 10**self.material.baseline_scores
        nats = [nats_per_char(share * by_lstm + (1 - share) * by_ngrams) for share in SHARES]
        share = round(float(SHARES[np.argmin(nats)]), 2)
        mixture = Mixture(lstm, self.material.baseline, share)
        weights = published | {"share": np.array(share)}
        return Checkpoint(mixture, min(nats), weights, {"lstm_share": share})


def batches(names: Encoded, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    """Inputs and targets [batches, steps, lanes]. Each lane goes on in the next batch.

    The names lie end to end, and start over to fill the last batch.
    """
    stream = names.with_ends().astype(np.int32)
    count = -(-len(stream) // (settings.steps * settings.lanes))
    shape = (settings.lanes, count * settings.steps)
    targets = np.resize(stream, shape)
    inputs = np.resize(np.roll(np.where(stream == END, BEGIN, stream), 1), shape)
    # A lane that opens inside a name has not read that name's beginning.
    targets[~np.maximum.accumulate(inputs == BEGIN, axis=1)] = NOTHING
    shape_by_batch = (count, settings.steps, settings.lanes)
    return inputs.T.reshape(shape_by_batch), targets.T.reshape(shape_by_batch)
