"""A model -> one of at most so many n-grams, as near to it in relative entropy as we can get.

The n-grams whose loss costs least are dropped (Stolcke 1998). Then the others' probabilities are
fitted to what the whole model expects (Suresh et al. 2021), because a shorter n-gram must now stand
in for the longer ones that are gone. Doing both in several rounds gains under 0.3% of perplexity.
"""

from itertools import pairwise
from typing import Annotated, NamedTuple

import numpy as np

from charlm.arrays.compiled import WRITTEN, Floats, Int32s, Int64s, UInt32s, kernel, prefetch
from charlm.arrays.ragged import offsets_of
from charlm.lm.model import building
from charlm.lm.model.building import Map
from charlm.lm.model.ngrams import NgramModel
from charlm.lm.refine.expectations import expectations

FITTING_STEPS = 8
_TINY = 1e-12
_AHEAD = 24


class _Ngrams(NamedTuple):
    """Rows as in a `Trie`, with their `expectations`."""

    words: Int32s
    probabilities: Floats
    suffixes: UInt32s
    starts: UInt32s
    expected: Floats
    totals: Floats
    bounds: Int64s


def pruned(model: NgramModel, size: int, each: Map) -> NgramModel:
    """`size` counts rows, and covers the unigrams, which all stay."""
    trie = model.trie
    ngrams = _Ngrams(
        trie.words,
        trie.probabilities,
        trie.suffixes,
        trie.starts,
        *expectations(model),
        model.bounds,
    )
    ngrams = _with_only(ngrams, _most_needed(_losses(ngrams), size))
    _fit(ngrams, ngrams.probabilities, FITTING_STEPS)
    smaller = building.from_columns(_columns(ngrams))
    building.normalise(smaller, each)
    return smaller


def _most_needed(losses: np.ndarray, count: int) -> np.ndarray:
    """A mask. Of equals the first, and so never an n-gram without those that it needs."""
    least = np.partition(losses, len(losses) - count)[len(losses) - count]
    is_kept = losses > least
    is_kept[np.flatnonzero(losses == least)[: count - np.count_nonzero(is_kept)]] = True
    return is_kept


def _with_only(old: _Ngrams, is_kept: np.ndarray) -> _Ngrams:
    rows, before = np.flatnonzero(is_kept), offsets_of(is_kept, np.uint32)
    contexts = rows[: before[len(old.totals)]]
    return _Ngrams(
        old.words.take(rows),
        old.probabilities.take(rows),
        before.take(old.suffixes.take(rows)),
        before.take(old.starts.take(np.r_[contexts, len(old.totals)])),
        old.expected.take(rows),
        old.totals.take(contexts),
        before.take(old.bounds).astype(np.int64),
    )


def _columns(ngrams: _Ngrams) -> list[dict[str, np.ndarray]]:
    """Without orders that are now empty, but with a second, which decoders need."""
    columns = {"word": ngrams.words, "probability": ngrams.probabilities}
    columns["children"] = np.diff(ngrams.starts)
    spans = [slice(a, b) for n, (a, b) in enumerate(pairwise(ngrams.bounds)) if a < b or n < 2]
    orders = [{name: values[span] for name, values in columns.items()} for span in spans]
    del orders[-1]["children"]
    return orders


@kernel
def _losses(ngrams: _Ngrams) -> Floats:
    """What dropping each would cost, or any n-gram that has it as its context or its suffix."""
    _, probabilities, suffixes, starts, expected, totals, bounds = ngrams
    losses = np.zeros(len(probabilities), np.float32)
    for context in range(len(totals) - 1, 0, -1):
        first, stop = np.int64(starts[context]), np.int64(starts[context + 1])
        spare, room, unlisted = 1.0, 1.0, totals[context]
        for row in range(stop - 1, first - 1, -1):
            prefetch(probabilities, suffixes[max(0, row - _AHEAD)])
            prefetch(losses, suffixes[max(0, row - _AHEAD)])
            spare -= probabilities[row]
            room -= probabilities[suffixes[row]]
            unlisted -= expected[row]
        spare, room, unlisted = max(spare, _TINY), max(room, _TINY), max(unlisted, 0.0)
        for row in range(first, stop):
            own, shorter = probabilities[row] + 1e-300, probabilities[suffixes[row]] + 1e-300
            backoff = (spare + own) / (room + shorter)
            loss = expected[row] * np.log(own / (backoff * shorter))
            loss += unlisted * np.log(spare / (room * backoff))
            losses[row] = max(losses[row], loss)
            losses[context] = max(losses[context], losses[row])
            losses[suffixes[row]] = max(losses[suffixes[row]], losses[row])
    losses[: bounds[1]] = np.inf
    return losses


@kernel
def _fit(ngrams: _Ngrams, probabilities: Annotated[Floats, WRITTEN], steps: int) -> None:
    """By EM. Backing off is drawing from the suffix until the word is one that the context lacks.

    So a row counts the tokens that it is the longest match of, and its draws that were turned down.
    """
    _, _, suffixes, starts, expected, totals, _ = ngrams
    matched, unlisted = expected.copy(), totals.copy()
    for context in range(len(totals)):
        for row in range(starts[context], starts[context + 1]):
            unlisted[context] -= expected[row]
            matched[suffixes[row]] -= expected[row] * (context > 0)
    unlisted[0] = 0
    turned_down = np.empty(len(expected))
    for _ in range(steps):
        turned_down[:] = 0
        for context in range(len(totals) - 1, -1, -1):
            first, stop = np.int64(starts[context]), np.int64(starts[context + 1])
            # A trace of the former figures stays, for the contexts that nothing leads to.
            trace = totals[context] * _TINY + 1e-200
            room, total = 1.0, max(unlisted[context], 0.0) + trace
            for row in range(first, stop):
                room -= probabilities[suffixes[row]]
                total -= trace * probabilities[row]
                probabilities[row] *= turned_down[row] + trace
                probabilities[row] += max(matched[row], 0.0)
                total += probabilities[row]
            draws = max(unlisted[context], 0.0) / max(room, _TINY)
            for row in range(first, stop):
                probabilities[row] /= total
                turned_down[suffixes[row]] += draws
