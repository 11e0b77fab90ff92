"""Models and weights -> one backoff model.

Every n-gram that any of them lists gets the weighted sum of their probabilities. The backoffs then
follow from what is left, so other n-grams come close to that sum without equalling it.
"""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from charlm.arrays.ragged import counting_from
from charlm.lm.model import building
from charlm.lm.model.building import ROWS_IN_A_BLOCK, Map
from charlm.lm.model.ngrams import NgramModel
from charlm.lm.model.trie import ROOT
from charlm.lm.refine.vocabularies import WordMap

Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Component:
    model: NgramModel
    words: WordMap
    weight: float


class _Mixed(NamedTuple):
    """Some n-grams of the mixture, as each component sees them."""

    words: np.ndarray
    probabilities: np.ndarray
    states: np.ndarray
    """[components, rows]"""
    is_context: np.ndarray
    """[components, rows] Whether that state is the whole n-gram, and not only its end."""


def mixed(components: list[Component], each: Map) -> NgramModel:
    top, words = max(own.model.order for own in components), len(components[0].words.own)
    empty = np.full((len(components), words), ROOT, np.uint32)
    listed = np.array([np.isin(np.arange(words), own.words.common) for own in components])
    rows = _looked_up(components, 1, empty, np.arange(words, dtype=np.int32), listed, top)
    orders: list[Columns] = [{"probability": rows.probabilities / rows.probabilities.sum()}]
    for order in range(2, top + 1):
        extend = partial(_extended, components, order, top, rows)
        children, parts = zip(*each(extend, _blocks(components, rows)), strict=True)
        rows = _Mixed(*(np.concatenate(own, -1) for own in zip(*parts, strict=True)))
        del extend, parts
        orders[-1]["children"] = np.concatenate(children)
        orders.append({"word": rows.words, "probability": rows.probabilities})
    del rows
    model = building.from_columns(orders)
    building.normalise(model, each)
    return model


def _followers(model: NgramModel, states: np.ndarray, is_context: np.ndarray) -> np.ndarray:
    starts = model.trie.starts
    return (starts.take(states + 1) - starts.take(states)).astype(np.int64) * is_context


def _blocks(components: list[Component], contexts: _Mixed) -> list[slice]:
    seen = zip(components, contexts.states, contexts.is_context, strict=True)
    work = np.cumsum(1 + sum(_followers(own.model, *view) for own, *view in seen))
    cuts = work.searchsorted(np.arange(ROWS_IN_A_BLOCK, work.max(initial=0), ROWS_IN_A_BLOCK))
    return [slice(start, stop) for start, stop in pairwise([0, *cuts.tolist(), len(work)])]


def _extended(
    components: list[Component], order: int, top: int, contexts: _Mixed, block: slice
) -> tuple[np.ndarray, _Mixed]:
    """How many n-grams continue each of these contexts in any component, and those n-grams."""
    states, keys = contexts.states[:, block], []
    for own, state, is_context in zip(
        components, states, contexts.is_context[:, block], strict=True
    ):
        sizes = _followers(own.model, state, is_context)
        rows = counting_from(own.model.trie.starts.take(state).astype(np.int64), sizes)
        last = own.words.common.take(own.model.trie.words.take(rows))
        keys.append(np.repeat(np.arange(len(sizes)) << 32, sizes) | last)
    merged = np.sort(np.concatenate(keys), kind="stable")  # It merges runs that are sorted.
    merged = merged[np.diff(merged, prepend=-1) != 0]
    context, words = merged >> 32, merged.astype(np.int32)
    known = np.array(
        [own.words.common.take(own.words.own.take(words)) == words for own in components]
    )
    may_list = known & contexts.is_context[:, block].take(context, axis=1)
    found = _looked_up(components, order, states.take(context, axis=1), words, may_list, top)
    return np.bincount(context, minlength=states.shape[1]).astype(np.uint32), found


def _looked_up(
    components: list[Component],
    order: int,
    states: np.ndarray,
    words: np.ndarray,
    may_list: np.ndarray,
    top: int,
) -> _Mixed:
    """Takes each component's states before the words. The top order needs none after them."""
    total, kept = np.zeros(len(words)), len(words) * (order < top)
    after = np.empty((len(components), kept), np.uint32)
    is_context = np.zeros(after.shape, bool)
    for n, own in enumerate(components):
        rows, found = own.model.trie.step(states[n], own.words.own.take(words))
        total += own.weight * own.words.shares.take(words) * found
        if kept:
            after[n] = own.model.trie.as_states(rows)
        if kept and order < own.model.order:
            is_context[n] = may_list[n] & (rows >= own.model.contexts_of(order + 1).start)
    return _Mixed(words, total, after, is_context)
