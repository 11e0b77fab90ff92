"""The loop over epochs that both architectures share: progress, history and when to stop."""

import time
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import polars as pl

from charlm.names.alphabet import Alphabet, fold
from charlm.names.generate.shape import Shape
from charlm.names.generate.walk import Walk
from charlm.names.models.kneser_ney import kneser_ney
from charlm.names.models.predictor import Predictor, Weights
from charlm.names.tables import HISTORY
from charlm.runtime.progress import log, progress
from charlm.runtime.workers import Workers

SAMPLES = 4
SAMPLE_TEMPERATURE = 0.7
SECONDS_BETWEEN_LINES = 2
WORTHWHILE = 0.001
"""The gain in nats a character that counts as progress."""


class Material:
    """A list as training uses it."""

    def __init__(self, names: pl.DataFrame, sequences: pl.DataFrame) -> None:
        self.sequences, self.counts = sequences, names["count"].to_numpy()
        self.alphabet = Alphabet.of(fold(names["name"]))
        self.names = self.alphabet.encode(fold(names["name"]))
        self.longest = int(self.names.lengths.max())
        self.held = (names["split"] == "validation").to_numpy()
        training, validation = (self.names.take(np.flatnonzero(m)) for m in (~self.held, self.held))
        self.validation = validation
        self.baseline = kneser_ney(training, self.alphabet.symbols)
        ends = np.ones(len(validation), bool)
        scored = self.baseline.scores(validation.ids, validation.lengths, True, ends)
        self.baseline_scores = np.log10(scored.probabilities)


@dataclass(frozen=True)
class Checkpoint:
    predictor: Predictor
    """Has not seen the validation names."""
    nats_per_char: float
    weights: Weights
    """Of the model to publish."""
    metrics: dict[str, float] = field(default_factory=dict)


class Session(Protocol):
    network: Any
    most_epochs: int
    patience: int
    """Epochs without progress before training stops."""

    def run_epoch(self) -> float: ...

    def checkpoint(self) -> Checkpoint: ...


class TrainingLog:
    """Records each epoch with a few sample names, and shows one every few seconds."""

    def __init__(self, alphabet: Alphabet, longest: int, seed: int) -> None:
        self.alphabet, self.shape = alphabet, Shape([], [], 1, longest)
        self.rng, self.workers = np.random.default_rng(seed), Workers.local()
        self.rows: list[tuple[int, float, float, list[str]]] = []
        self.shown = -np.inf

    def add(self, loss: float, now: Checkpoint) -> None:
        walk = Walk(now.predictor, self.alphabet, self.shape, SAMPLE_TEMPERATURE)
        drawn = walk.run(SAMPLES, self.rng, self.workers).names
        samples = [name for rows in drawn for name in rows["name"]]
        self.rows.append((len(self.rows) + 1, loss, now.nats_per_char, samples))
        if time.monotonic() - self.shown >= SECONDS_BETWEEN_LINES:
            self.shown = time.monotonic()
            losses = f"loss {loss:.3f}  validation {now.nats_per_char:.3f}"
            log.info(f"epoch {len(self.rows):>3}  {losses}  {', '.join(samples)}")

    def table(self) -> pl.DataFrame:
        schema = {column.name: column.dtype for column in HISTORY.columns}
        return pl.DataFrame(self.rows, schema, orient="row")


def run_epochs(session: Session, epochs: int | None, history: TrainingLog) -> Checkpoint:
    """Train for exactly `epochs`, or else until progress ends, and keep the best checkpoint."""
    best, to_beat, deadline = None, np.inf, session.patience
    with progress("Training", epochs) as advance:
        for epoch in range(1, (epochs or session.most_epochs) + 1):
            loss, now = session.run_epoch(), session.checkpoint()
            history.add(loss, now)
            advance(1)
            if epochs or best is None or now.nats_per_char < best.nats_per_char:
                best = now
            if now.nats_per_char < to_beat:
                to_beat, deadline = now.nats_per_char - WORTHWHILE, epoch + session.patience
            if not epochs and epoch >= deadline:
                break
    assert best is not None
    return best
