"""All that a tuning text's probabilities under one model depend on, gathered once."""

from dataclasses import dataclass

import numpy as np

from charlm.arrays.ragged import counting_from
from charlm.lm.model.ngrams import NgramModel
from charlm.lm.model.trie import ROOT
from charlm.ngram.ids import BEGIN, END, NOTHING, with_markers


@dataclass(frozen=True)
class Level:
    """One order of Kneser-Ney, which is linear in its discounts D:

    p = share − D · own + (pruned + D · followers) × p′
    """

    share: np.ndarray
    """[tokens] The n-gram's count, like all the others over its context's total."""
    own: np.ndarray
    """[3, tokens] A 1 for the discount that this count pays."""
    pruned: np.ndarray
    """[tokens] 1 after a context that has no followers."""
    followers: np.ndarray
    """[3, tokens] How many were seen once, twice, and more often."""

    def backoff(self, discounts: np.ndarray) -> np.ndarray:
        return self.pruned + discounts @ self.followers

    def probabilities(self, discounts: np.ndarray, shorter: np.ndarray) -> np.ndarray:
        return self.share - discounts @ self.own + self.backoff(discounts) * shorter


@dataclass(frozen=True)
class Evidence:
    floor: np.ndarray
    """[tokens] The uniform distribution; or, of a model without counts, its probabilities."""
    levels: list[Level]
    shares: np.ndarray
    """[tokens] See `WordMap`."""


def levels_of(counted: NgramModel, ids: np.ndarray, lengths: np.ndarray) -> list[Level]:
    """Takes a trie that holds counts and is guided, and segments without markers."""
    trie, text = counted.trie, with_markers(ids, lengths)[0].astype(np.int32)
    is_scored, levels = text != BEGIN, []
    contexts, has_context = np.full(len(text), ROOT, np.uint32), np.ones(len(text), bool)
    for order in range(1, counted.order + 1):
        rows, _ = trie.step(contexts, text)
        is_listed = has_context & (rows >= counted.bounds[order - 1])
        counts = trie.probabilities.take(rows) * is_listed
        levels.append(
            _level(counted, contexts[is_scored], has_context[is_scored], counts[is_scored])
        )
        has_context = np.roll(is_listed & (text != END), 1)
        contexts = np.where(has_context, np.roll(rows, 1), ROOT).astype(np.uint32)
    return levels


def _level(
    counted: NgramModel, contexts: np.ndarray, has_context: np.ndarray, counts: np.ndarray
) -> Level:
    trie = counted.trie
    different, places = np.unique(contexts, return_inverse=True)
    # The row of the empty context is no follower of itself, but holds what was pruned from it.
    starts = np.maximum(trie.starts[different], NOTHING + 1).astype(np.int64)
    sizes = trie.starts[different + 1] - starts
    pruned = np.where(different == ROOT, trie.probabilities[NOTHING], trie.backoffs[different])
    theirs = trie.probabilities.take(counting_from(starts, sizes))
    owners = np.repeat(np.arange(len(different)), sizes)
    totals = np.bincount(owners, theirs, len(different)) + pruned
    followers = np.array([np.bincount(owners, own, len(different)) for own in _kinds(theirs)])
    is_used = has_context & (sizes > 0)[places]
    scale = is_used / np.maximum(totals[places], 1)
    pruned = np.where(is_used, pruned[places] * scale, 1)
    return Level(counts * scale, _kinds(counts) * scale, pruned, followers[:, places] * scale)


def _kinds(counts: np.ndarray) -> np.ndarray:
    return np.array([counts == 1, counts == 2, counts >= 3])
