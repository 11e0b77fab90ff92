"""Prefixes in bulk: what a walk keeps on its stack, and how it shares out their draws."""

from dataclasses import dataclass, replace

import numpy as np

from charlm.arrays.drawing import draw
from charlm.names.models.predictor import State, rows_of


@dataclass(frozen=True)
class Nodes:
    ids: np.ndarray
    """[nodes, longest + 1], padded."""
    length: np.ndarray
    draws: np.ndarray
    log10_prob: np.ndarray
    state: State
    """After the whole prefix; on the stack, still without its last character."""

    def __len__(self) -> int:
        return len(self.draws)

    @property
    def columns(self) -> State:
        return self.ids, self.length, self.draws, self.log10_prob, *self.state

    @classmethod
    def of(cls, columns: State) -> Nodes:
        ids, length, draws, log10_prob, *state = columns
        return cls(ids, length, draws, log10_prob, tuple(state))

    def take(self, rows: np.ndarray | slice) -> Nodes:
        return Nodes.of(rows_of(self.columns, rows))

    def extended(self, rows: np.ndarray, ids: np.ndarray, probabilities: np.ndarray) -> Nodes:
        """These rows, each followed by an id. `probabilities` is [nodes, symbols]."""
        nodes = self.take(rows)
        nodes.ids[np.arange(len(rows)), nodes.length] = ids
        log10_prob = nodes.log10_prob + np.log10(probabilities[rows, ids])
        return replace(nodes, length=nodes.length + 1, log10_prob=log10_prob)


def pop(stack: list[Nodes], count: int) -> Nodes | None:
    """Up to `count` nodes from the top."""
    blocks = []
    while stack and count:
        top = stack.pop()
        if len(top) > count:
            stack.append(top.take(slice(count, None)))
            top = top.take(slice(count))
        if top:
            blocks.append(top)
            count -= len(top)
    if len(blocks) < 2:
        return blocks[0] if blocks else None
    return Nodes.of(tuple(map(np.concatenate, zip(*(b.columns for b in blocks), strict=True))))


def deal(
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
