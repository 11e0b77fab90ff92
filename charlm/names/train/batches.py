"""Names -> batches, in which they lie end to end."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from charlm.names.alphabet import Encoded
from charlm.names.train.settings import Settings
from charlm.ngram.ids import BEGIN, END


class Batch(NamedTuple):
    """Arrays [steps, lanes]. Each lane goes on in the next batch."""

    inputs: np.ndarray
    groups: np.ndarray
    targets: np.ndarray
    importance: np.ndarray
    """Of each target in the loss."""


@dataclass(frozen=True)
class Examples:
    names: Encoded
    groups: np.ndarray
    """[names] Numbered from 0."""
    weights: np.ndarray
    """[names]"""

    def __len__(self) -> int:
        return len(self.names)

    def take(self, names: np.ndarray) -> Examples:
        return Examples(self.names.take(names), self.groups[names], self.weights[names])

    def batches(self, settings: Settings) -> Iterator[Batch]:
        """The names start over to fill the last batch."""
        stream = self.names.with_ends().astype(np.int32)
        count = -(-len(stream) // (settings.steps * settings.lanes))
        shape = (settings.lanes, count * settings.steps)
        inputs = np.resize(np.roll(np.where(stream == END, BEGIN, stream), 1), shape)
        groups = np.resize(self.groups.astype(np.int32).repeat(self.names.lengths + 1), shape)
        weights = np.resize(self.weights.astype(np.float32).repeat(self.names.lengths + 1), shape)
        # A lane that opens inside a name has not read that name's beginning.
        weights *= np.maximum.accumulate(inputs == BEGIN, axis=1)
        lanes = inputs, groups, np.resize(stream, shape), weights
        by_step = (own.T.reshape(count, settings.steps, settings.lanes) for own in lanes)
        return map(Batch, *by_step, strict=True)
