"""How often a model expects each of its n-grams, in text that it writes itself.

Pruning weighs a context by this. Stolcke (1998) multiplies the lower orders' probabilities instead,
which under Kneser-Ney are no frequencies. The model is a Markov chain over its contexts, so a few
steps of that chain give the figure for any model, with or without counts.
"""

from typing import Annotated

import numpy as np

from charlm.arrays.compiled import WRITTEN, Floats, UInt32s, kernel, prefetch
from charlm.lm.model.ngrams import NgramModel
from charlm.lm.model.trie import ROOT, Trie
from charlm.ngram.ids import END
from charlm.runtime.stopping import stop_if_asked

EXTRA_STEPS = 3
"""Beyond one for each order, which reach the longest contexts."""
_AHEAD = 24


def expectations(model: NgramModel) -> tuple[np.ndarray, np.ndarray]:
    """[rows] The share of tokens that end each n-gram, and [contexts] that follow each context."""
    trie = model.trie
    states, matches = np.zeros(len(trie.backoffs)), np.zeros(len(trie.words))
    states[ROOT] = 1
    for _ in range(model.order + EXTRA_STEPS - 1):
        stop_if_asked()
        _predict(trie, states, matches)
        _move_on(trie, matches, states, model.opening(True))
        states /= states.sum()
    totals = states.copy()
    _predict(trie, states, matches)
    _add_to_suffixes(trie.suffixes, matches, model.words)
    _add_to_suffixes(trie.suffixes, totals, ROOT + 1)
    return matches, totals


@kernel
def _predict(
    trie: Trie, states: Annotated[Floats, WRITTEN], matches: Annotated[Floats, WRITTEN]
) -> None:
    """From each state's share, which is spent: each row's share as the longest match.

    A context passes its share, times its backoff, on to its suffix. There it must not count for the
    words that the longer one lists. Until a row's turn, `matches` sums what it must leave out.
    """
    _, probabilities, suffixes, _, starts, backoffs = trie
    for context in range(len(states) - 1, -1, -1):
        share = states[context]
        if share == 0:
            continue
        passed = share * backoffs[context] * (context != ROOT)
        states[suffixes[context]] += passed
        for row in range(np.int64(starts[context + 1]) - 1, np.int64(starts[context]) - 1, -1):
            prefetch(matches, suffixes[max(0, row - _AHEAD)])
            matches[row] = probabilities[row] * max(0.0, share - matches[row])
            matches[suffixes[row]] += passed


@kernel
def _move_on(
    trie: Trie,
    matches: Annotated[Floats, WRITTEN],
    states: Annotated[Floats, WRITTEN],
    opening: int,
) -> None:
    """The states after those matches, which are cleared."""
    words, _, suffixes, _, _, _ = trie
    states[:] = 0
    for row in range(len(words)):
        if matches[row]:
            state = row if row < len(states) else np.int64(suffixes[row])
            states[opening if words[row] == END else state] += matches[row]
            matches[row] = 0


@kernel
def _add_to_suffixes(suffixes: UInt32s, values: Annotated[Floats, WRITTEN], first: int) -> None:
    for row in range(len(values) - 1, first - 1, -1):
        values[suffixes[row]] += values[row]
