"""The next word of many samples: exact at any temperature, with no pass over the vocabulary.

After a state, the candidates stand in one ranked list for each context, from the longest down to
the empty one. A list's weights count times the backoffs of the longer contexts. A word that a
longer context lists is *shadowed* in the shorter ones' lists.

A draw cuts each list into blocks of 1, 1, 2, 4, 8 … words, picks a block as if all its words were
as likely as its first, and picks one of them. It keeps that word by the ratio of its tempered
weight to the first one's, unless it is shadowed. In a sorted list such blocks overstate the sum at
most twofold, whatever the temperature.
"""

from typing import NamedTuple

import numpy as np

from charlm.arrays.compiled import Floats, Int32s, Int64s, UInt32s, helper, kernel
from charlm.lm.generate.ranking import Ranking
from charlm.lm.model.ngrams import NgramModel, StupidBackoff
from charlm.lm.model.trie import ROOT
from charlm.ngram.ids import END, HIGHEST_ORDER

_MOST_BLOCKS = 33 * HIGHEST_ORDER
_START, _NEXT, _STOP = range(3)
Lists = tuple[Int64s, Floats, Int32s, Int32s, Floats]
"""Each list's rows [lists, 3] and factor; then the trie's words, and the ranking's two arrays."""


class _Model(NamedTuple):
    words: Int32s
    suffixes: UInt32s
    starts: UInt32s
    backoffs: Floats
    followers: Int32s
    weights: Floats
    unigrams: int
    backs_off: bool
    """False if only the longest context with a follower counts."""


class Sampler:
    def __init__(self, model: NgramModel, ranking: Ranking, backs_off: bool = True) -> None:
        words, _, suffixes, _, starts, backoffs = model.trie
        backs_off = backs_off and not isinstance(model, StupidBackoff)
        self._model = _Model(words, suffixes, starts, backoffs, *ranking, model.words, backs_off)

    def draw(
        self, states: np.ndarray, temperature: float, top_k: int | None, rng: np.random.Generator
    ) -> np.ndarray:
        words = self._model.unigrams
        top = min(top_k or words, words) if temperature else 1
        return _draw(self._model, states, 1 / (temperature or 1), top, rng)

    def likeliest(self, state: int, top: int) -> tuple[np.ndarray, np.ndarray]:
        """The words and their probabilities, best first."""
        return _likeliest(self._model, state, min(top, self._model.unigrams))


@kernel
def _draw(
    model: _Model, states: UInt32s, power: float, top: int, rng: np.random.Generator
) -> Int32s:
    words, _, _, _, followers, weights, unigrams, _ = model
    drawn = np.empty(len(states), np.int32)
    rows, factors = np.empty((HIGHEST_ORDER, 3), np.int64), np.empty(HIGHEST_ORDER)
    lists = rows, factors, words, followers, weights
    blocks, masses = np.empty((_MOST_BLOCKS, 3), np.int64), np.empty(_MOST_BLOCKS)
    room = top if top < unigrams else 0
    best_words, best = np.empty(room, np.int32), np.empty(room)
    for sample in range(len(states)):
        count = _open(lists, model, states[sample])
        word, weight = END, 0.0
        if top > 1:
            word, weight = _any_word(lists, count, power, rng, blocks, masses)
        if top < unigrams and (top == 1 or _rivals(lists, count, weight, top) > top):
            # A word outside the top is replaced by a draw from the top, which leaves that exact.
            found = _merge(lists, count, best_words, best, word if top > 1 else -1)
            if found and best_words[found - 1] != word:
                word = best_words[_pick(best, found, power, rng)]
        drawn[sample] = word
    return drawn


@kernel
def _likeliest(model: _Model, state: int, top: int) -> tuple[Int32s, Floats]:
    words, _, _, _, followers, weights, _, _ = model
    rows, factors = np.empty((HIGHEST_ORDER, 3), np.int64), np.empty(HIGHEST_ORDER)
    lists = rows, factors, words, followers, weights
    best_words, best = np.empty(top, np.int32), np.empty(top)
    count = _open(lists, model, state)
    found = _merge(lists, count, best_words, best, -1)
    return best_words[:found], best[:found]


@helper
def _open(lists: Lists, model: _Model, state: int) -> int:
    """Note a state's lists that have any word to draw, and return their number."""
    rows, factors, _, _, weights = lists
    _, suffixes, starts, backoffs, _, _, _, backs_off = model
    count, factor, context = 0, 1.0, np.int64(state)
    while True:
        start, stop = np.int64(starts[context]), np.int64(starts[context + 1])
        if start < stop and weights[start] > 0:
            rows[count, _START], rows[count, _NEXT], rows[count, _STOP] = start, start, stop
            factors[count] = factor
            count += 1
        if context == ROOT or (count and not backs_off):
            return count
        factor *= backoffs[context]
        context = np.int64(suffixes[context])


@helper
def _is_shadowed(lists: Lists, number: int, row: int) -> bool:
    """Whatever any longer context lists, the next longer one does too."""
    rows, _, words, followers, _ = lists
    if number == 0:
        return False
    low = rows[number - 1, _START]
    size = rows[number - 1, _STOP] - low
    while size > 1:
        low += (size >> 1) * (words[low + (size >> 1)] <= followers[row])
        size -= size >> 1
    return words[low] == followers[row]


@helper
def _any_word(
    lists: Lists, count: int, power: float, rng: np.random.Generator, blocks: Int64s, masses: Floats
) -> tuple[int, float]:
    """A draw from all words, and its weight."""
    rows, factors, _, followers, weights = lists
    peak, used = 0.0, 0
    for number in range(count):
        row, stop, size = rows[number, _NEXT], rows[number, _STOP], 0
        # A pure backoff model can shadow a word with a lower weight. That must not set the peak.
        while (
            row < stop
            and factors[number] * weights[row] > peak
            and _is_shadowed(lists, number, row)
        ):
            row += 1
        while row < stop:
            end = min(row + max(1, size), stop)
            blocks[used, 0], blocks[used, 1], blocks[used, 2] = number, row, end - row
            masses[used] = factors[number] * weights[row]
            peak = max(peak, masses[used])
            size, row, used = size + end - row, end, used + 1
    if peak == 0:
        return END, 0.0
    total = 0.0
    for block in range(used):
        total += _tempered(masses[block] / peak, power) * blocks[block, 2]
        masses[block] = total
    while True:
        block = _passed(masses, used, rng)
        number, first = blocks[block, 0], blocks[block, 1]
        row = first + int(rng.random() * blocks[block, 2])
        is_kept = rng.random() < _tempered(weights[row] / weights[first], power)
        if is_kept and not _is_shadowed(lists, number, row):
            return followers[row], factors[number] * weights[row]


@helper
def _rivals(lists: Lists, count: int, weight: float, top: int) -> int:
    """How many words are at least as likely, at the most: a shadowed one counts again."""
    rows, factors, _, _, weights = lists
    rivals = 0
    for number in range(count):
        low = start = rows[number, _START]
        high = min(rows[number, _STOP], start + top + 1)
        while low < high:
            middle = (low + high) >> 1
            if factors[number] * weights[middle] >= weight:
                low = middle + 1
            else:
                high = middle
        rivals += low - start
    return rivals


@helper
def _merge(lists: Lists, count: int, best_words: Int32s, best: Floats, last_word: int) -> int:
    """Fill in the likeliest words, up to `last_word` if it is one, and return their number."""
    rows, factors, _, followers, weights = lists
    found = 0
    while found < len(best):
        leader, weight = 0, 0.0
        for number in range(count):
            row = rows[number, _NEXT]
            if row < rows[number, _STOP] and factors[number] * weights[row] > weight:
                leader, weight = number, factors[number] * weights[row]
        if weight == 0:
            break
        row = rows[leader, _NEXT]
        rows[leader, _NEXT] += 1
        if not _is_shadowed(lists, leader, row):
            best_words[found], best[found] = followers[row], weight
            found += 1
            if followers[row] == last_word:
                break
    return found


@helper
def _pick(weights: Floats, count: int, power: float, rng: np.random.Generator) -> int:
    """One of some weights, largest first, by its tempered share. They are overwritten."""
    peak, total = weights[0], 0.0
    for n in range(count):
        total += _tempered(weights[n] / peak, power)
        weights[n] = total
    return _passed(weights, count, rng)


@helper
def _passed(running: Floats, count: int, rng: np.random.Generator) -> int:
    """Where a running total first reaches a random share of its end."""
    target, place = (1 - rng.random()) * running[count - 1], 0
    while running[place] < target:
        place += 1
    return place


@helper
def _tempered(share: float, power: float) -> float:
    return share if power == 1 else share**power
