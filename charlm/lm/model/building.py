"""A model's stored columns -> its trie, a block at a time, in arrays that the caller provides."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from charlm.arrays.mapped import Allocate, in_memory
from charlm.arrays.ragged import offsets_of
from charlm.errors import InputError
from charlm.lm.model.ngrams import NgramModel
from charlm.lm.model.trie import MOST_ROWS, ROOT, Trie, bucket_of
from charlm.ngram.ids import BEGIN, END, NOTHING

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
Discounts = list[list[float]]

ROWS_IN_A_BLOCK = 1 << 16
LEAST_SPARE = 1e-9
"""A sum of probabilities that is nearer to 1 than this may owe the difference to rounding."""


def empty_model(sizes: list[int], allocate: Allocate) -> NgramModel:
    """For so many rows of each order. Its arrays hold zeros."""
    bounds = offsets_of(np.array(sizes))
    contexts, rows = max(1, int(bounds[-2])), int(bounds[-1])
    if rows > MOST_ROWS:
        raise InputError(f"A model of over {MOST_ROWS:,} n-grams cannot be queried. Use --prune.")
    trie = Trie(
        allocate("words", rows, np.int32),
        allocate("probabilities", rows, np.float64),
        allocate("suffixes", rows, np.uint32),
        allocate("guides", rows + 1, np.uint32),
        allocate("starts", contexts + 1, np.uint32),
        allocate("backoffs", contexts, np.float64),
    )
    trie.words[: sizes[0]] = np.arange(sizes[0])
    trie.starts[ROOT + 1] = sizes[0]
    Block(trie, 1, slice(ROOT, ROOT + 1)).guide()
    return NgramModel(trie, bounds)


def homes(trie: Trie) -> dict[str, np.ndarray]:
    """Where each stored column goes, at its rows, to be worked on in place."""
    return {
        "word": trie.words,
        "children": trie.starts[1:],
        "count": trie.probabilities,
        "pruned": trie.backoffs,
        "probability": trie.probabilities,
        "backoff": trie.backoffs,
    }


def from_columns(orders: list[dict[str, np.ndarray]]) -> NgramModel:
    """In memory, and linked. It empties the list, to free each order as it goes."""
    model = empty_model([max(map(len, own.values())) for own in orders], in_memory)
    for first in model.bounds[:-1]:
        for name, values in orders.pop(0).items():
            homes(model.trie)[name][first : first + len(values)] = values
    link(model)
    return model


def link(model: NgramModel) -> int:
    """Turn the numbers of children into `starts`. Returns an order that is damaged, or 0.

    The lookup checks no bounds, so whatever leads to a row is checked here.
    """
    trie = model.trie
    for order in range(2, model.order + 1):
        contexts, rows = model.contexts_of(order), model.rows_of(order)
        if trie.starts[contexts.start + 1 : contexts.stop + 1].sum(dtype=np.int64) != len(rows):
            return order - 1
        if trie.words[rows.start : rows.stop].view(np.uint32).max(initial=0) >= model.words:
            return order
    trie.starts[ROOT + 1] = model.words
    np.cumsum(trie.starts, out=trie.starts, dtype=np.uint32)
    return 0


def kneser_ney(model: NgramModel, discounts: Discounts, each: Map = map) -> None:
    """Interpolated modified Kneser-Ney: section 3 of Heafield et al. (2013)."""
    unigrams = model.trie.probabilities[: model.words]
    pruned, counts = unigrams[NOTHING], np.r_[0, unigrams[1:]]
    taken = _discounted(counts, discounts[0])
    uniform = (taken.sum() + pruned) / (len(counts) - END)
    unigrams[:] = (counts - taken + uniform) / (counts.sum() + pruned)
    unigrams[[NOTHING, BEGIN]] = 0
    _by_blocks(model, partial(_interpolate, discounts), each)


def stupid_backoff(model: NgramModel, each: Map = map) -> None:
    """Relative frequencies, above add-one unigrams: Brants et al. (2007), with Burkov's floor."""
    counts = model.trie.probabilities[: model.words]
    counts[:] = (counts + 1) / (counts.sum() + np.count_nonzero(counts))
    _by_blocks(model, _divide, each)


def imported(model: NgramModel, is_listed: bool, each: Map = map) -> None:
    """Unless its probabilities are listed, its rows hold what they add to backing off."""
    _by_blocks(model, Block.shorter if is_listed else _add_backed_off, each)


def normalise(model: NgramModel, each: Map = map) -> None:
    """From listed probabilities, the backoffs with which each context's sum to 1."""
    unigrams = model.trie.probabilities[: model.words]
    unigrams[[NOTHING, BEGIN]] = 0
    unigrams /= unigrams.sum()
    _by_blocks(model, _back_off, each)


def guide(model: NgramModel, each: Map = map) -> None:
    """Enough for a lookup to find the rows that are there."""
    _by_blocks(model, lambda block: None, each)


class Block:
    """Some contexts of one order, and the rows that continue them."""

    def __init__(self, trie: Trie, order: int, contexts: slice) -> None:
        self.trie, self.order, self.contexts = trie, order, contexts
        starts = trie.starts[contexts.start : contexts.stop + 1].astype(np.int64)
        self.rows, self.sizes = slice(starts[0], starts[-1]), np.diff(starts)
        self.context = np.repeat(np.arange(len(self.sizes)), self.sizes)
        """[rows] Counted from the block's first."""

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.context, values, len(self.sizes))

    def guide(self) -> None:
        trie, first, count = self.trie, self.rows.start, len(self.context)
        followers, starts = self.sizes.take(self.context), offsets_of(self.sizes).take(self.context)
        buckets = bucket_of(trie.words[self.rows].astype(np.int64), followers, int(trie.starts[1]))
        sizes = np.bincount(starts + buckets, minlength=count)
        trie.guides[first : first + count + 1] = offsets_of(sizes) + first

    def shorter(self) -> np.ndarray:
        """Note the rows' suffixes, and return their probabilities. Lower orders must be done."""
        trie = self.trie
        states = trie.suffixes[self.contexts].take(self.context)
        trie.suffixes[self.rows], probabilities = trie.step(states, trie.words[self.rows])
        return probabilities


def blocks_of(model: NgramModel, order: int) -> list[slice]:
    """The contexts of an order's rows, in stretches whose work stays in the cache."""
    contexts = model.contexts_of(order)
    starts = model.trie.starts[contexts.start : contexts.stop]
    rows = model.rows_of(order)[::ROWS_IN_A_BLOCK]
    by_rows = starts.searchsorted(np.array(rows, starts.dtype)) + contexts.start
    cuts = np.unique([*by_rows, *contexts[:: 4 * ROWS_IN_A_BLOCK], contexts.stop]).tolist()
    return list(map(slice, cuts[:-1], cuts[1:], strict=True))


def _by_blocks(model: NgramModel, work: Callable[[Block], object], each: Map) -> None:
    def do(order: int, contexts: slice) -> None:
        block = Block(model.trie, order, contexts)
        block.guide()
        work(block)

    for order in range(2, model.order + 1):
        list(each(partial(do, order), blocks_of(model, order)))


def _interpolate(discounts: Discounts, block: Block) -> None:
    """backoff = (discounts + pruned) / total, and p = (count − discount) / total + backoff × p′."""
    counts, backoffs = block.trie.probabilities[block.rows], block.trie.backoffs[block.contexts]
    taken = _discounted(counts, discounts[block.order - 1])
    totals, spare = block.sum(counts) + backoffs, block.sum(taken) + backoffs
    backoffs[:] = np.divide(spare, totals, out=np.ones(len(totals)), where=block.sizes > 0)
    weights = (counts - taken) / totals.take(block.context)
    counts[:] = backoffs.take(block.context) * block.shorter() + weights


def _add_backed_off(block: Block) -> None:
    weights, backoffs = block.trie.probabilities[block.rows], block.trie.backoffs[block.contexts]
    np.maximum(backoffs.take(block.context) * block.shorter() + weights, 0, out=weights)


def _back_off(block: Block) -> None:
    """backoff = (1 − Σp) / (1 − Σp′). Where either leaves nothing, the listed words share all."""
    listed, backoffs = block.trie.probabilities[block.rows], block.trie.backoffs[block.contexts]
    total, room = block.sum(listed), 1 - block.sum(block.shorter())
    is_open = room > LEAST_SPARE
    spare = np.maximum(1 - total, LEAST_SPARE * room) * is_open
    backoffs[:] = np.divide(spare, room, out=np.ones(len(room)), where=is_open)
    listed *= np.divide(1 - spare, total, out=np.ones(len(room)), where=total > 0)[block.context]


def _divide(block: Block) -> None:
    counts, pruned = block.trie.probabilities[block.rows], block.trie.backoffs[block.contexts]
    counts /= (block.sum(counts) + pruned).take(block.context)
    pruned[:] = 1
    block.shorter()


def _discounted(counts: np.ndarray, discounts: list[float]) -> np.ndarray:
    return np.array([0, *discounts]).take(counts.astype(np.intp), mode="clip")
