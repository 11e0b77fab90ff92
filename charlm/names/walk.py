"""Many draws at once, as a walk down the tree of prefixes.

A node is a prefix and the number of draws that share it. Its draws are dealt out among the next
characters, so each different prefix is computed once, and a billion draws that agree cost no more
than one. Nodes wait on a stack and are stepped a block at a time, which bounds the memory.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl

from charlm.names.alphabet import Alphabet
from charlm.names.predictor import Predictor, State, rows_of
from charlm.names.shape import Shape
from charlm.ngram.ids import END
from charlm.sampling import draw, reshape
from charlm.workers import Workers

DRAWS_PER_BRANCH = 20_000
"""A walk is cut into 1, 2, 4 or 8 tasks by its size, not by the threads, so that results repeat."""
COLDEST_JOIN = 0.5
"""A suffix is judged at no lower a temperature, or a rare one could follow nothing."""


class Nodes(NamedTuple):
    ids: np.ndarray
    """[nodes, longest + 1], padded."""
    length: np.ndarray
    draws: np.ndarray
    log10_prob: np.ndarray
    state: State
    """After the whole prefix; on the stack, still without its last character."""

    def take(self, rows: np.ndarray | slice) -> "Nodes":
        return Nodes(*rows_of(self[:4], rows), rows_of(self.state, rows))  # type: ignore[call-arg]

    def extended(self, rows: np.ndarray, ids: np.ndarray, probabilities: np.ndarray) -> "Nodes":
        """These rows, each followed by an id that has the given probability."""
        nodes = self.take(rows)
        nodes.ids[np.arange(len(rows)), nodes.length] = ids
        return nodes._replace(
            length=nodes.length + 1,
            log10_prob=nodes.log10_prob + np.log10(probabilities[rows, ids]),
        )


def _joined(blocks: list[Nodes]) -> Nodes:
    if len(blocks) == 1:
        return blocks[0]
    *columns, states = zip(*blocks, strict=True)
    state = tuple(map(np.concatenate, zip(*states, strict=True)))
    return Nodes(*map(np.concatenate, columns), state)  # type: ignore[call-arg]


@dataclass
class Harvest:
    """What a walk found."""

    names: list[pl.DataFrame] = field(default_factory=list)
    """Different `name`s with their `log10_prob`, their `draws`, and the `arrival` of the first:
    sorting by it gives the order in which one draw after another would have found them."""
    lost: Counter[str] = field(default_factory=Counter)
    """Draws that came to nothing, by the constraint that they missed."""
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
        root = Nodes(ids, np.zeros(1, int), np.array([draws]), np.zeros(1), self.predictor.start(1))
        harvest = Harvest()
        nodes = self._expand(root, rng, harvest)
        while 0 < len(nodes.draws) <= self.predictor.block:
            nodes = self._expand(self._advanced(nodes), rng, harvest)
        count = 2 ** int(np.clip(np.log2(draws / DRAWS_PER_BRANCH), 0, 3))
        branches = [nodes.take(slice(first, None, count)) for first in range(count)]
        for part in workers.stream(self._descend, zip(branches, rng.spawn(count), strict=True)):
            harvest.names += part.names
            harvest.lost += part.lost
            harvest.steps += part.steps
        return harvest

    def _descend(self, branch: tuple[Nodes, np.random.Generator]) -> Harvest:
        stack, rng, harvest = [branch[0]], branch[1], Harvest()
        while blocks := _pop(stack, self.predictor.block):
            stack.append(self._expand(self._advanced(_joined(blocks)), rng, harvest))
        return harvest

    def _advanced(self, nodes: Nodes) -> Nodes:
        last = nodes.ids[np.arange(len(nodes.ids)), nodes.length - 1].astype(np.int32)
        return nodes._replace(state=self.predictor.advance(nodes.state, last))

    def _expand(self, nodes: Nodes, rng: np.random.Generator, harvest: Harvest) -> Nodes:
        """Harvest the names that end here, and return the prefixes that go on."""
        harvest.steps += len(nodes.draws)
        probabilities = self.predictor.distribution(nodes.state)
        rows, ids, draws = _deal(nodes.draws, self._weights(nodes, probabilities), rng)
        ends = ids == END
        if self.shape.suffix:
            self._append_suffix(nodes, probabilities, rng, harvest)
        elif ends.any():
            ended = nodes._replace(state=()).take(rows[ends])._replace(draws=draws[ends])
            arrival = rng.exponential(1 / ended.draws)
            harvest.names.append(self._names(ended, probabilities[rows[ends], END], arrival))
        fits = nodes.length[rows] < self.shape.longest - len(self.shape.suffix)
        harvest.lost["max_length"] += int(draws[~ends & ~fits].sum())
        going = ~ends & fits
        return nodes.extended(rows[going], ids[going], probabilities)._replace(draws=draws[going])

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
            harvest.lost["ends_with"] += int(nodes.draws.sum() - nodes.draws[rows].sum())
            if not len(rows):
                return
            arrival = arrival[rows]
            if following != END:
                ids = np.full(len(rows), following)
                nodes = self._advanced(nodes.extended(rows, ids, probabilities))
                probabilities = self.predictor.distribution(nodes.state)
                harvest.steps += len(rows)
        ended = nodes.take(rows)
        ended = ended._replace(draws=np.minimum(ended.draws, 1 / (arrival + 1e-300)).astype(int))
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


def _pop(stack: list[Nodes], count: int) -> list[Nodes]:
    """Up to `count` nodes from the top."""
    blocks = []
    while stack and count:
        top = stack.pop()
        if len(top.draws) > count:
            stack.append(top.take(slice(count, None)))
            top = top.take(slice(count))
        if len(top.draws):
            blocks.append(top)
            count -= len(top.draws)
    return blocks


def _deal(
    draws: np.ndarray, weights: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Share out each row's draws by its weights. Returns the rows, ids and draws that result."""
    lone, shared = np.flatnonzero(draws == 1), np.flatnonzero(draws > 1)
    chances = weights[shared].astype(np.float64)
    chances /= np.maximum(chances.sum(axis=1, keepdims=True), 1e-300)
    dealt = rng.multinomial(draws[shared], chances)
    at, ids = np.nonzero(dealt)
    counts = np.concatenate([np.ones(len(lone), int), dealt[at, ids]])
    rows = np.concatenate([lone, shared[at]])
    ids = np.concatenate([draw(weights[lone], rng), ids])
    # Rounding, or a row that allows nothing, can leave draws on an id without weight.
    possible = weights[rows, ids] > 0
    return rows[possible], ids[possible], counts[possible]
