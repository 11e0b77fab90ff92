"""Many draws at once, as a walk down the tree of prefixes.

A node is a prefix and the number of draws that share it. Its draws are dealt out among the next
characters, so each different prefix is computed once, and a billion draws that agree cost no more
than one. Nodes wait on a stack and are stepped a block at a time, which bounds the memory.

Names must come out in the order in which single draws would have found them. Let each draw happen
at a random time, exponential with rate 1. The earliest of a name's n draws then has rate n, and is
the name's `arrival`. A suffix that follows a prefix with probability p thins that rate to n × p,
which divides the time by p. The name is found if it arrives before time 1.
"""

from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from charlm.arrays.drawing import reshape
from charlm.names.alphabet import Alphabet
from charlm.names.generate.nodes import Nodes, deal, pop
from charlm.names.generate.shape import Shape
from charlm.names.models.predictor import Predictor
from charlm.ngram.ids import END
from charlm.runtime.stopping import stop_if_asked
from charlm.runtime.workers import Workers

DRAWS_PER_BRANCH = 20_000
"""A walk is cut into 1, 2, 4 or 8 tasks by its size, not by the threads, so that results repeat."""
COLDEST_JOIN = 0.5
"""A suffix is judged at no lower a temperature, or a rare one could follow nothing."""


@dataclass
class Harvest:
    """What a walk found."""

    names: list[pl.DataFrame] = field(default_factory=list)
    """Different `name`s with their `log10_prob`, `draws` and `arrival`."""
    too_long: int = 0
    """Draws that had not ended by the greatest length."""
    steps: int = 0


@dataclass(frozen=True)
class Walk:
    predictor: Predictor
    alphabet: Alphabet
    shape: Shape
    temperature: float | None
    """None draws from exactly the probabilities that scoring uses."""
    boost: float = 1
    """Multiplies the probability with which a prefix accepts the suffix."""

    def run(self, draws: int, rng: np.random.Generator, workers: Workers) -> Harvest:
        ids = np.zeros((1, self.shape.longest + 1), np.min_scalar_type(self.predictor.symbols))
        state = self.predictor.start(1)
        root = Nodes(ids, np.zeros(1, int), np.array([draws]), np.zeros(1), state)
        harvest = Harvest()
        nodes = self._expand(root, rng, harvest)
        while 0 < len(nodes) <= self.predictor.block:
            nodes = self._expand(self._advanced(nodes), rng, harvest)
        count = 2 ** int(np.clip(np.log2(draws / DRAWS_PER_BRANCH), 0, 3))
        branches = [nodes.take(slice(first, None, count)) for first in range(count)]
        for part in workers.stream(self._descend, zip(branches, rng.spawn(count), strict=True)):
            harvest.names += part.names
            harvest.too_long += part.too_long
            harvest.steps += part.steps
        return harvest

    def _descend(self, branch: tuple[Nodes, np.random.Generator]) -> Harvest:
        stack, rng, harvest = [branch[0]], branch[1], Harvest()
        while nodes := pop(stack, self.predictor.block):
            stop_if_asked()
            stack.append(self._expand(self._advanced(nodes), rng, harvest))
        return harvest

    def _advanced(self, nodes: Nodes) -> Nodes:
        last = nodes.ids[np.arange(len(nodes)), nodes.length - 1].astype(np.int32)
        return replace(nodes, state=self.predictor.advance(nodes.state, last))

    def _expand(self, nodes: Nodes, rng: np.random.Generator, harvest: Harvest) -> Nodes:
        """Harvest the names that end here, and return the prefixes that go on."""
        harvest.steps += len(nodes)
        probabilities = self.predictor.distribution(nodes.state)
        rows, ids, draws = deal(nodes.draws, self._weights(nodes, probabilities), rng)
        ends = ids == END
        if self.shape.suffix:
            self._append_suffix(nodes, probabilities, rng, harvest)
        elif ends.any():
            ended = replace(replace(nodes, state=()).take(rows[ends]), draws=draws[ends])
            arrival = rng.exponential(1 / ended.draws)
            harvest.names.append(self._names(ended, probabilities[rows[ends], END], arrival))
        fits = nodes.length[rows] < self.shape.longest - len(self.shape.suffix)
        harvest.too_long += int(draws[~ends & ~fits].sum())
        going = ~ends & fits
        return replace(nodes.extended(rows[going], ids[going], probabilities), draws=draws[going])

    def _weights(self, nodes: Nodes, probabilities: np.ndarray) -> np.ndarray:
        """What the draws follow: the prefix first, and no end until the name is long enough."""
        prefix, weights = self.shape.prefix, probabilities.copy()
        weights[nodes.length < self.shape.shortest - len(self.shape.suffix), END] = 0
        if self.temperature is not None:
            weights = self.predictor.temper(nodes.state, weights, self.temperature)
        if len(forced := np.flatnonzero(nodes.length < len(prefix))):
            weights[forced] = 0
            weights[forced, np.array(prefix)[nodes.length[forced]]] = 1
        return weights

    def _append_suffix(
        self, nodes: Nodes, probabilities: np.ndarray, rng: np.random.Generator, harvest: Harvest
    ) -> None:
        """Try the suffix after each prefix, and keep it as often as the model would write it."""
        rows = np.flatnonzero(self.shape.cuts()[nodes.length])
        nodes, probabilities = nodes.take(rows), probabilities[rows]
        arrival = rng.exponential(1 / (nodes.draws * self.boost))
        for following in [*self.shape.suffix, END]:
            weights = reshape(probabilities.astype(float), max(self.temperature or 1, COLDEST_JOIN))
            arrival *= weights.sum(axis=1) / np.maximum(weights[:, following], 1e-200)
            rows = np.flatnonzero(arrival < 1)
            if not len(rows):
                return
            arrival = arrival[rows]
            if following != END:
                ids = np.full(len(rows), following)
                nodes = self._advanced(nodes.extended(rows, ids, probabilities))
                probabilities = self.predictor.distribution(nodes.state)
                harvest.steps += len(rows)
        ended = nodes.take(rows)
        ended = replace(ended, draws=np.minimum(ended.draws, 1 / (arrival + 1e-300)).astype(int))
        harvest.names.append(self._names(ended, probabilities[rows, END], arrival))

    def _names(self, ended: Nodes, end: np.ndarray, arrival: np.ndarray) -> pl.DataFrame:
        return pl.DataFrame(
            {
                "name": self.alphabet.decode(ended.ids),
                "log10_prob": ended.log10_prob + np.log10(end),
                "draws": ended.draws,
                "arrival": arrival,
            }
        )
