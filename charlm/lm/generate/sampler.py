"""Drawing the next token of many samples at once, at temperature 1.

A draw picks an order by its share of the probability, then one of that context's n-grams by its
weight. That is exact, and needs no pass over the vocabulary.

Negative weights cannot be drawn by, and count as 0. That overstates some words, so such a model
keeps a draw only by the ratio of its true probability to the overstated one.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from charlm.lm.model.level import ABSENT, Level, last_at_most
from charlm.lm.model.ngrams import NgramModel
from charlm.ngram.ids import END, FIRST_WORD

ATTEMPTS = 8


class Sampler:
    def __init__(self, model: NgramModel) -> None:
        self.model = model
        self._totals = [self._running_weight(level) for level in model.levels]

    def _running_weight(self, level: Level) -> np.ndarray:
        """[n-grams + 1] Leaves out the words that are never shown, which renormalises the rest."""
        totals = np.zeros(len(level) + 1)
        np.maximum(self.model.drawing_weights(level), 0, out=totals[1:])
        totals[1:] *= is_shown(level.words)
        return np.cumsum(totals, out=totals)

    def draw(self, state: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """One word for each row of a state, and the rows for which no draw was kept."""
        words = self._propose(state, rng)
        undecided = np.arange(0 if self.model.interpolated else len(state))
        for attempt in range(ATTEMPTS):
            if not len(undecided):
                break
            if attempt:
                words[undecided] = self._propose(state[undecided], rng)
            true, overstated = (
                model.step(state[undecided], words[undecided])[1]
                for model in (self.model, self._overstating)
            )
            undecided = undecided[rng.random(len(undecided)) * overstated >= true]
        return words, undecided

    @cached_property
    def _overstating(self) -> NgramModel:
        levels = self.model.levels
        return NgramModel([replace(n, weights=n.weights.clip(0), listed=None) for n in levels])

    def _propose(self, state: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        words = np.full(len(state), ABSENT, np.int32)
        orders = list(zip(self.model.levels, self._totals, self._options(state), strict=True))
        for level, totals, (samples, starts, stops, mass) in reversed(orders):
            waiting = np.flatnonzero(words.take(samples) == ABSENT)
            starts, stops = starts.take(waiting), stops.take(waiting)
            targets = totals.take(starts) + rng.random(len(waiting)) * mass.take(waiting)
            limits = totals.take(stops)
            if level is self.model.levels[0]:
                targets = np.minimum(targets, np.nextafter(limits, 0))
            here = np.flatnonzero(targets < limits)
            rows = last_at_most(totals, starts.take(here), stops.take(here), targets.take(here))
            words[samples.take(waiting.take(here))] = level.words.take(rows)
        return words

    def _options(self, state: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        """For each order, lowest first: the samples that know its context, the span of that
        context's rows, and the probability mass of this order and those below it."""
        samples = np.arange(len(state))
        mass = np.full(len(state), self._totals[0][-1])
        yield samples, np.zeros_like(samples), np.full_like(samples, self.model.words), mass
        higher = zip(self.model.levels[1:], self._totals[1:], state.T, strict=True)
        for level, totals, contexts in higher:
            known = np.flatnonzero(contexts.take(samples) != ABSENT)
            samples = samples.take(known)
            rows = contexts.take(samples)
            starts, stops = level.starts.take(rows), level.starts[1:].take(rows)
            own = totals.take(stops) - totals.take(starts)
            mass = own + self.model.drawing_backoffs(level, rows, own) * mass.take(known)
            yield samples, starts, stops, mass


def is_shown(words: np.ndarray) -> np.ndarray:
    """Whether generation may choose each word: the end, or an ordinary one."""
    return (words == END) | (words >= FIRST_WORD)
