"""The tables of a list -> a trained model, its history and its metrics."""

from dataclasses import dataclass

import polars as pl

from charlm.names.architectures import ARCHITECTURES
from charlm.names.model import NameModel
from charlm.names.models.framework import keras
from charlm.names.models.predictor import Weights
from charlm.names.options import TrainOptions
from charlm.names.train.epochs import Session, TrainingLog, run_epochs
from charlm.names.train.material import Material
from charlm.store.manifest import Metrics


@dataclass(frozen=True)
class Trained:
    model: NameModel
    known: pl.DataFrame
    weights: Weights
    network: keras.Model
    history: pl.DataFrame
    metrics: Metrics


def train(names: pl.DataFrame, sequences: pl.DataFrame, options: TrainOptions) -> Trained:
    """Takes the `names` and `sequences` tables of one list."""
    architecture, material = ARCHITECTURES[options.architecture], Material(names, sequences)
    session: Session = architecture.module("train").Training(material, options)
    log = TrainingLog(material.folded, options.seed)
    best = run_epochs(session, options.epochs, log)
    metrics = {
        "validation_names": int(material.held.sum()),
        "epochs": len(log.rows),
        "nats_per_char": best.nats_per_char,
        "baseline_nats_per_char": material.nats_per_char(material.baseline_probabilities),
    }
    model = NameModel.of(names, architecture, best.weights)
    return Trained(
        model,
        names,
        best.weights,
        session.published(best.weights),
        log.table(),
        metrics | best.metrics,
    )
