"""The loop over epochs that both architectures share: progress, history and when to stop."""

import time
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import polars as pl

from charlm.names.alphabet import Alphabet
from charlm.names.predictor import Predictor
from charlm.names.shape import Shape
from charlm.names.walk import Walk
from charlm.progress import log, progress
from charlm.workers import Workers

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
    weights: list[np.ndarray]
    """Of the network to publish."""
    share: float = 1
    """The network's part in a mixture."""


class Session(Protocol):
    most_epochs: int
    patience: int
    """Epochs without progress before training stops."""

    def run_epoch(self) -> float: ...

    def checkpoint(self) -> Checkpoint: ...


def run_epochs(
    session: Session, epochs: int | None, alphabet: Alphabet, longest: int, seed: int
) -> tuple[Checkpoint, pl.DataFrame]:
    """Train for exactly `epochs`, or else keep the best checkpoint. Also returns the history."""
    history, shown = [], -np.inf
    rng, workers = np.random.default_rng(seed), Workers.local().here(1)
    best, to_beat, deadline = None, np.inf, session.patience
    with progress("Training", epochs) as advance:
        for epoch in range(1, (epochs or session.most_epochs) + 1):
            loss, now = session.run_epoch(), session.checkpoint()
            walk = Walk(now.predictor, alphabet, Shape([], [], 1, longest), SAMPLE_TEMPERATURE)
            samples = [
                name for rows in walk.run(SAMPLES, rng, workers).names for name in rows["name"]
            ]
            history.append((epoch, loss, now.nats_per_char, samples))
            advance(1)
            if time.monotonic() - shown >= SECONDS_BETWEEN_LINES:
                shown = time.monotonic()
                log.info(
                    f"epoch {epoch:>3}  loss {loss:.3f}  validation {now.nats_per_char:.3f}  "
                    + ", ".join(samples)
                )
            if epochs or best is None or now.nats_per_char < best.nats_per_char:
                best = now
            if now.nats_per_char < to_beat:
                to_beat, deadline = now.nats_per_char - WORTHWHILE, epoch + session.patience
            if not epochs and epoch >= deadline:
                break
    assert best is not None
    return best, pl.DataFrame(
        history,
        ["epoch", "loss", "validation_loss", "samples"],
        orient="row",
        schema_overrides={"samples": pl.List(pl.String)},
    )
