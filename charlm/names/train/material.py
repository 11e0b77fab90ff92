"""A list as training uses it: its ids, its validation names, and the baseline on those."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from charlm.lm.model.ngrams import NgramModel
from charlm.names.alphabet import Alphabet, Encoded, fold
from charlm.names.lists.cleaning import group_numbers
from charlm.names.models.kneser_ney import kneser_ney
from charlm.names.train.batches import Examples


@dataclass(frozen=True)
class Group:
    validation: Encoded
    importance: np.ndarray
    """Of each of their characters and ends."""
    baseline: NgramModel
    """Has not seen them."""


class Material:
    def __init__(self, names: pl.DataFrame, sequences: pl.DataFrame) -> None:
        self.sequences, self.folded = sequences, fold(names["name"])
        self.counts = names.get_column("weight", default=names["count"]).to_numpy()
        self.alphabet = Alphabet.of(self.folded)
        self.names = self.alphabet.encode(self.folded)
        self.longest = int(self.names.lengths.max())
        self.held = (names["split"] == "validation").to_numpy()
        self.is_grouped, numbers = "group" in names, group_numbers(names)
        weights = self.counts if "weight" in names else np.ones(names.height)
        self.examples = Examples(self.names, numbers, weights)
        self.groups = [self._group(numbers == number) for number in range(numbers.max() + 1)]
        self.baseline_probabilities = np.concatenate(list(map(_by_baseline, self.groups)))
        self._importance = np.concatenate([group.importance for group in self.groups])

    def nats_per_char(self, probabilities: np.ndarray) -> float:
        """Takes those of the validation names' characters and ends, group after group."""
        return float(np.average(-np.log(probabilities), weights=self._importance))

    def _group(self, is_member: np.ndarray) -> Group:
        held = self.examples.take(np.flatnonzero(is_member & self.held))
        training = self.names.take(np.flatnonzero(is_member & ~self.held))
        importance = held.weights.repeat(held.names.lengths + 1)
        return Group(held.names, importance, kneser_ney(training, self.alphabet.symbols))


def _by_baseline(group: Group) -> np.ndarray:
    names, ends = group.validation, np.ones(len(group.validation), bool)
    return group.baseline.scores(names.ids, names.lengths, True, ends).probabilities
