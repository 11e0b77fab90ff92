"""A model -> each context's followers, likeliest first, which is all that generating adds to it."""

from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from charlm.arrays.compiled import Floats, Int32s
from charlm.arrays.mapped import Allocate
from charlm.lm.model.building import Block, blocks_of
from charlm.lm.model.ngrams import NgramModel, StupidBackoff
from charlm.lm.model.stored import TextModel
from charlm.ngram.ids import END, FIRST_WORD
from charlm.runtime.workers import Workers
from charlm.store.derived import derived


class Ranking(NamedTuple):
    """The trie's rows, rearranged within each context."""

    followers: Int32s
    weights: Floats
    """Their probabilities; 0 for a word that is never generated."""


def ranking_of(model: TextModel, workers: Workers) -> Ranking:
    build = partial(_rank, model.ngrams, workers)
    return Ranking(**derived(model.run, "ranking", list(Ranking._fields), build))


def _rank(model: NgramModel, workers: Workers, allocate: Allocate) -> None:
    trie, rows = model.trie, len(model.trie.words)
    ranking = Ranking(allocate("followers", rows, np.int32), allocate("weights", rows, np.float64))

    def rank(rows: slice, contexts: np.ndarray, probabilities: np.ndarray) -> None:
        """Of equals, the first in the corpus under stupid backoff, and else the lowest id."""
        words = trie.words[rows]
        weights = probabilities * ((words == END) | (words >= FIRST_WORD))
        ties = model.firsts[rows] if isinstance(model, StupidBackoff) else words
        keys = pl.DataFrame({"context": contexts, "weight": -weights, "tie": ties})
        order = keys.select(pl.arg_sort_by(keys.columns, multithreaded=False)).to_series()
        ranking.followers[rows], ranking.weights[rows] = words.take(order), weights.take(order)

    def rank_block(order: int, contexts: slice) -> None:
        block = Block(trie, order, contexts)
        rank(block.rows, block.context, trie.probabilities[block.rows])

    unigrams = trie.probabilities[: model.words]
    if isinstance(model, StupidBackoff):
        unigrams = model.unigram_counts / max(1, model.unigram_counts.sum())
    rank(slice(model.words), np.zeros(model.words), unigrams)
    for order in range(2, model.order + 1):
        list(workers.stream(partial(rank_block, order), blocks_of(model, order)))
