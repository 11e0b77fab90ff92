"""The tables of a list -> a trained model, its history and its metrics."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from charlm.errors import InputError
from charlm.names.alphabet import Alphabet, Encoded, fold
from charlm.names.model import NameModel
from charlm.names.models import window
from charlm.names.models.framework import keras
from charlm.names.models.kneser_ney import kneser_ney
from charlm.names.options import TrainOptions
from charlm.names.train.epochs import Checkpoint, History, Session, run_epochs
from charlm.names.train.lstm import LstmSession
from charlm.names.train.window import WindowSession
from charlm.store.run import Metrics

WIDEST_WINDOW_ALPHABET = 500


@dataclass(frozen=True)
class Trained:
    model: NameModel
    network: keras.Model
    history: pl.DataFrame
    metrics: Metrics


def train(names: pl.DataFrame, sequences: pl.DataFrame, options: TrainOptions) -> Trained:
    """Takes the `names` and `sequences` tables of one list."""
    training = _Training(names, options)
    return (training.lstm if options.architecture == "lstm" else training.window)(sequences)


class _Training:
    def __init__(self, names: pl.DataFrame, options: TrainOptions) -> None:
        folded = fold(names["name"])
        self.names, self.options, self.alphabet = names, options, Alphabet.of(folded)
        self.encoded = self.alphabet.encode(folded)
        self.longest = int(self.encoded.lengths.max())
        self.held = _is_held(names)
        self.validation = self.encoded.take(np.flatnonzero(self.held))
        self.baseline = kneser_ney(
            self.encoded.take(np.flatnonzero(~self.held)), self.alphabet.symbols
        )

    def lstm(self, sequences: pl.DataFrame) -> Trained:
        names, held = Encoded.from_lists(sequences["ids"]), _is_held(sequences)
        session = LstmSession(names, held, self.alphabet.symbols, self.baseline, self.options.seed)
        best, history = self._run(session)
        network = session.learners[-1].network
        network.set_weights(best.weights)
        model = NameModel(self.names, "lstm", [*best.weights, np.array(best.share)])
        metrics = self._metrics(best, history) | {"lstm_share": best.share}
        return Trained(model, network, history, metrics)

    def window(self, sequences: pl.DataFrame) -> Trained:
        if len(self.alphabet.characters) > WIDEST_WINDOW_ALPHABET:
            raise InputError(
                f"The list has {len(self.alphabet.characters):,} different characters, and the "
                f"window model's limit is {WIDEST_WINDOW_ALPHABET}. Use --architecture lstm."
            )
        seed = self.options.seed % 2**30
        network = window.build_network(
            self.alphabet.symbols, self.options.window, self.longest, seed
        )
        rows, openings = sequences.filter(~_is_held(sequences)), self._openings(~self.held)
        best, history = self._run(WindowSession(network, openings, rows, self.validation, seed))
        network.set_weights(best.weights)
        model = NameModel(self.names, "window", [*best.weights, self._openings(True)])
        return Trained(model, network, history, self._metrics(best, history))

    def _openings(self, included: np.ndarray | bool) -> np.ndarray:
        repeated = np.repeat(
            np.arange(self.names.height), self.names["count"].to_numpy() * included
        )
        names = self.encoded.take(repeated)
        return window.count_openings(names, self.alphabet.symbols, self.options.window)

    def _run(self, session: Session) -> tuple[Checkpoint, pl.DataFrame]:
        history = History(self.alphabet, self.longest, self.options.seed)
        return run_epochs(session, self.options.epochs, history), history.table()

    def _metrics(self, best: Checkpoint, history: pl.DataFrame) -> Metrics:
        baseline = self.baseline.log10_scores(self.validation.ids, self.validation.lengths)
        return {
            "validation_names": len(self.validation),
            "epochs": history.height,
            "nats_per_char": best.nats_per_char,
            "baseline_nats_per_char": float(-baseline.mean() * np.log(10)),
        }


def _is_held(rows: pl.DataFrame) -> np.ndarray:
    return (rows["split"] == "validation").to_numpy()
