"""The loop over epochs that both architectures share: progress, history and when to stop."""

import time
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import polars as pl

from charlm.names.alphabet import Alphabet
from charlm.names.generate.rude import RudeWords
from charlm.names.generate.shape import Shape
from charlm.names.generate.walk import Walk
from charlm.names.models.predictor import Predictor, Weights
from charlm.names.tables import HISTORY
from charlm.names.train.settings import Stopping
from charlm.runtime.progress import log, progress
from charlm.runtime.workers import Workers

SAMPLES = 4
SAMPLE_TEMPERATURE = 0.7
SECONDS_BETWEEN_LINES = 2
WORTHWHILE = 0.001
"""The gain in nats a character that counts as progress."""


@dataclass(frozen=True)
class Checkpoint:
    predictor: Predictor
    """Has not seen the validation names."""
    nats_per_char: float
    weights: Weights
    """Of the model to publish."""
    metrics: dict[str, float] = field(default_factory=dict)


class Session(Protocol):
    stopping: Stopping

    def run_epoch(self) -> float: ...

    def checkpoint(self) -> Checkpoint: ...

    def published(self, weights: Weights) -> Any:
        """The network with these weights, in Keras's standard layers."""


class TrainingLog:
    """Records each epoch with a few sample names, and shows one every few seconds."""

    def __init__(self, known: pl.Series, seed: int) -> None:
        """Takes the list's folded names."""
        self.alphabet, self.rude_words = Alphabet.of(known), RudeWords(known)
        self.shape = Shape([], [], 1, int(known.str.len_chars().to_numpy().max()))
        self.rng, self.workers = np.random.default_rng(seed), Workers.local()
        self.rows: list[tuple[int, float, float, list[str]]] = []
        self.shown = -np.inf

    def add(self, loss: float, now: Checkpoint) -> None:
        walk = Walk(now.predictor, self.alphabet, self.shape, SAMPLE_TEMPERATURE)
        drawn = walk.run(SAMPLES, self.rng, self.workers).names
        names = pl.Series([name for rows in drawn for name in rows["name"]], dtype=pl.String)
        samples = names.filter(self.rude_words.absent_from(names)).to_list()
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
    most, patience, fewest, noise = session.stopping
    if epochs:
        most = fewest = epochs
    best, to_beat, deadline = None, np.inf, most
    with progress("Training", epochs) as advance:
        for epoch in range(1, most + 1):
            loss, now = session.run_epoch(), session.checkpoint()
            history.add(loss, now)
            advance(1)
            if best is None or epoch <= fewest or now.nats_per_char < best.nats_per_char - noise:
                best = now
            if epoch <= fewest or now.nats_per_char < to_beat:
                to_beat, deadline = now.nats_per_char - max(noise, WORTHWHILE), epoch + patience
            if epoch >= deadline:
                break
    assert best is not None
    return best
