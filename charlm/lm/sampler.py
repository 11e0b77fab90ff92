"""Drawing the next token of many samples at once, at temperature 1.

A draw picks an order by its share of the probability, then one of that context's n-grams by its
weight. That is exact, and needs no pass over the vocabulary.
"""

import numpy as np

from charlm.lm.model import ABSENT, Level, NgramModel, search_sorted
from charlm.ngram.ids import END, FIRST_WORD


class Sampler:
    def __init__(self, model: NgramModel) -> None:
        self.model = model
        self._totals = [self._running_weight(level) for level in model.levels]

    def _running_weight(self, level: Level) -> np.ndarray:
        """[n-grams + 1] Leaves out the words that are never shown, which renormalises the rest."""
        model, totals = self.model, np.zeros(len(level.keys) + 1)
        unigram_counts = model.unigram_counts if level is model.levels[0] else None
        np.maximum(level.weights if unigram_counts is None else unigram_counts, 0, out=totals[1:])
        totals[1:] *= is_shown(level.keys % model.words)
        return np.cumsum(totals, out=totals)

    def draw(self, state: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """One word for each row of a state."""
        samples = np.arange(len(state))
        mass = np.full(len(state), self._totals[0][-1])
        # For each order: the samples that know its context, where its weights begin, their sum,
        # and the mass of this order and all below it.
        orders = [(samples, np.zeros(len(state)), mass, mass)]
        for level, totals, contexts in zip(
            self.model.levels[1:], self._totals[1:], state.T, strict=True
        ):
            known = np.flatnonzero(contexts.take(samples) != ABSENT)
            samples = samples.take(known)
            rows = contexts.take(samples)
            before = totals.take(level.starts.take(rows))
            own = totals.take(level.starts[1:].take(rows)) - before
            backoffs = level.backoffs.take(rows) if self.model.alpha is None else own <= 0
            mass = own + backoffs * mass.take(known)
            orders.append((samples, before, own, mass))

        words = np.full(len(state), ABSENT)
        for n, (samples, before, own, mass) in reversed(list(enumerate(orders))):
            waiting = np.flatnonzero(words.take(samples) == ABSENT)
            targets = rng.random(len(waiting)) * mass.take(waiting)
            here = np.flatnonzero(targets < own.take(waiting))
            chosen = waiting.take(here)
            first, size = before.take(chosen), own.take(chosen)
            # Rounding must not carry a draw over into the next context.
            targets = np.minimum(first + targets.take(here), np.nextafter(first + size, 0))
            rows = search_sorted(self._totals[n], np.nextafter(targets, np.inf)) - 1
            words[samples.take(chosen)] = self.model.levels[n].keys.take(rows) % self.model.words
        return words


def is_shown(words: np.ndarray) -> np.ndarray:
    """Whether generation may choose each word: the end, or an ordinary one."""
    return (words == END) | (words >= FIRST_WORD)
