"""The one rule that turns a list's size into the LSTM's settings."""

from dataclasses import dataclass

import numpy as np

SIZES = (5_000, 20_000, 200_000, 2_000_000)
"""Characters in a list, ends included. A setting is given at each, and interpolated between."""
MOST_CHARACTERS = 16_000_000
"""Of all epochs together, which bounds the time that the longest lists take."""


@dataclass(frozen=True)
class Settings:
    units: int
    embedding_dropout: float
    recurrent_dropout: float
    output_dropout: float
    learning_rate: float
    lanes: int
    """Rows of a batch."""
    most_epochs: int
    patience: int
    """Epochs without progress before training stops."""
    steps: int = 24
    """Characters in a row of a batch."""
    embedding: int = 32
    weight_decay: float = 0.02
    averaging: float = 0.995


def settings_for(characters: int) -> Settings:
    """Small lists need heavy dropout and many passes; large ones a wider network and few."""

    def by_size(*values: float) -> float:
        return float(np.exp(np.interp(np.log(characters), np.log(SIZES), np.log(values))))

    return Settings(
        units=32 * round(by_size(128, 128, 192, 256) / 32),
        embedding_dropout=by_size(0.22, 0.1, 0.05, 0.02),
        recurrent_dropout=by_size(0.68, 0.38, 0.2, 0.05),
        output_dropout=by_size(0.58, 0.32, 0.18, 0.05),
        learning_rate=by_size(0.01, 0.01, 0.006, 0.004),
        lanes=16 * round(by_size(32, 32, 64, 64) / 16),
        most_epochs=round(min(by_size(120, 70, 28, 5), max(1, MOST_CHARACTERS / characters))),
        patience=round(by_size(25, 12, 3, 1)),
    )
