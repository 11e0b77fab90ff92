"""The tables of a list -> a trained model, its history and its metrics."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from charlm.names.architectures import ARCHITECTURES
from charlm.names.model import NameModel
from charlm.names.models.framework import keras
from charlm.names.options import TrainOptions
from charlm.names.train.epochs import Material, Session, TrainingLog, run_epochs
from charlm.store.run import Metrics


@dataclass(frozen=True)
class Trained:
    model: NameModel
    network: keras.Model
    history: pl.DataFrame
    metrics: Metrics


def train(names: pl.DataFrame, sequences: pl.DataFrame, options: TrainOptions) -> Trained:
    """Takes the `names` and `sequences` tables of one list."""
    architecture, material = ARCHITECTURES[options.architecture], Material(names, sequences)
    session: Session = architecture.module("train").Training(material, options)
    log = TrainingLog(material.alphabet, material.longest, options.seed)
    best = run_epochs(session, options.epochs, log)
    session.network.set_weights([best.weights[name] for name in architecture.network_weights])
    metrics = {
        "validation_names": len(material.validation),
        "epochs": len(log.rows),
        "nats_per_char": best.nats_per_char,
        "baseline_nats_per_char": float(-material.baseline_scores.mean() * np.log(10)),
    }
    model = NameModel(names, architecture, best.weights)
    return Trained(model, session.network, log.table(), metrics | best.metrics)
