"""The rules that turn a list's size into the LSTM's settings."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

SIZES = (5_000, 20_000, 200_000, 2_000_000)
"""Characters in a list, ends included. A setting is given at each, and interpolated between."""
TUNING_SIZES = (120, 500, 1_700, 7_500, 20_000, 60_000)
"""The same, for a network that starts from the base."""
MOST_FROM_THE_BASE = 100_000
"""A longer list gets a wider network of its own."""
FEWEST_TO_JUDGE = 3_000
"""A shorter list has so few validation names that only a clear gain on them counts."""
FASTEST_TUNING = 0.005
NARROW, WIDE = 128, 256
"""The units of the two bases. The wide one writes more slowly, but has room for several styles."""
BASE_EMBEDDING = 64
MOST_CHARACTERS = 16_000_000
"""Of all epochs together, which bounds the time that the longest lists take."""


class Stopping(NamedTuple):
    most_epochs: int
    patience: int
    """Epochs without progress before training stops."""
    fewest_epochs: int = 1
    noise: float = 0
    """The gain in nats a character that may be luck."""


@dataclass(frozen=True)
class Settings:
    units: int
    embedding_dropout: float
    recurrent_dropout: float
    output_dropout: float
    learning_rate: float
    lanes: int
    """Rows of a batch."""
    stopping: Stopping
    steps: int = 24
    """Characters in a row of a batch."""
    embedding: int = 32
    weight_decay: float = 0.02
    style_pace: float = 10
    """How much faster a style learns than the other weights."""
    averaging: float = 0.995
    usual_share: float = 0.6
    """Of the LSTM in the mixture, on lists of this size."""


def settings_for(characters: int) -> Settings:
    """Small lists need heavy dropout and many passes; large ones a wider network and few."""
    by_size = partial(_interpolated, characters, SIZES)
    return Settings(
        units=32 * round(by_size(128, 128, 192, 256) / 32),
        embedding_dropout=by_size(0.22, 0.1, 0.05, 0.02),
        recurrent_dropout=by_size(0.68, 0.38, 0.2, 0.05),
        output_dropout=by_size(0.58, 0.32, 0.18, 0.05),
        learning_rate=by_size(0.01, 0.01, 0.006, 0.004),
        lanes=16 * round(by_size(32, 32, 64, 64) / 16),
        stopping=Stopping(
            most_epochs=round(min(by_size(120, 70, 28, 5), max(1, MOST_CHARACTERS / characters))),
            patience=round(by_size(25, 12, 3, 1)),
        ),
    )


def tuning_settings_for(characters: int, groups: int, epochs: int | None) -> Settings:
    """Small steps and little dropout, so that the base keeps what it knows."""
    by_size = partial(_interpolated, characters, TUNING_SIZES)
    usual_epochs = round(by_size(20, 30, 24, 30, 26, 24))
    rate = by_size(0.0005, 0.0008, 0.001, 0.0013, 0.0015, 0.002)
    stopping = Stopping(round(by_size(300, 300, 150, 60, 40, 26)), round(by_size(5, 5, 5, 8, 6, 4)))
    if characters < FEWEST_TO_JUDGE:
        stopping = stopping._replace(fewest_epochs=usual_epochs, noise=0.02)
    return Settings(
        units=WIDE if groups > 1 else NARROW,
        embedding=BASE_EMBEDDING,
        embedding_dropout=0.02,
        recurrent_dropout=0.1,
        output_dropout=0.15,
        # Fewer epochs must go as far.
        learning_rate=min(rate * max(1, usual_epochs / (epochs or usual_epochs)), FASTEST_TUNING),
        lanes=int(np.clip(characters // Settings.steps + 1, 8, 32)),
        stopping=stopping,
        usual_share=by_size(0.95, 0.9, 0.8, 0.7, 0.6, 0.6),
    )


def _interpolated(characters: int, sizes: tuple[int, ...], *values: float) -> float:
    return float(np.exp(np.interp(np.log(characters), np.log(sizes), np.log(values))))
