"""The one form of every model, and the compiled lookup in it.

Each n-gram is a row. The unigrams come first, each in the row of its id; the higher orders follow,
sorted by context and then by word. Wherever an n-gram is in the model, so are the n-grams without
its first and its last word.

    p(word | context) = the listed probability, if the n-gram is there
                        backoff(context) × p(word | context without its first word), if not

A state is the row of the longest known context. A word is looked for in one bucket of that
context's rows. Many words go through each stage together, in lanes, so that their reads from
memory overlap and no branch is mispredicted.
"""

from typing import Any, NamedTuple

import numpy as np

from charlm.arrays.compiled import Bools, Floats, Int32s, UInt32s, helper, kernel, prefetch
from charlm.ngram.ids import NOTHING

ROOT = NOTHING
"""The empty context, which the unigrams continue."""
MOST_ROWS = 2**32 - 1
SMALLEST = 1e-300
"""No probability is lower, so that every score is finite."""

_LANES = 500
_SHORTEST_LANE = 40


class Trie(NamedTuple):
    words: Int32s
    """[rows] The last word of each n-gram."""
    probabilities: Floats
    """[rows]"""
    suffixes: UInt32s
    """[rows] The row of the n-gram without its first word."""
    guides: UInt32s
    """[rows + 1] The first row of each bucket. A context's buckets are numbered as its rows are."""
    starts: UInt32s
    """[contexts + 1] The first row that continues each. All rows below the top order count."""
    backoffs: Floats
    """[contexts]"""

    def step(self, states: UInt32s, words: Int32s) -> tuple[UInt32s, Floats]:
        """For each word after its state: the row of the longest match, and the probability."""
        return _step(self, states, words)

    def walk(self, words: Int32s, opens: Bools, start: int, order: int) -> tuple[UInt32s, Floats]:
        """As `step`, along a text. Where a segment `opens`, the state is `start`."""
        return _walk(self, words, opens, start, order)

    def as_states(self, rows: UInt32s) -> UInt32s:
        """An n-gram of the top order is no context."""
        return np.where(rows < len(self.backoffs), rows, self.suffixes.take(rows))


@kernel
def _step(trie: Trie, states: UInt32s, wanted: Int32s) -> tuple[UInt32s, Floats]:
    rows, found = states.copy(), np.empty(len(wanted))
    scratch = np.empty((6, _LANES), np.uint32)
    for first in range(0, len(wanted), _LANES):
        lanes = slice(first, first + _LANES)
        _look_up(trie, wanted[lanes], rows[lanes], found[lanes], scratch)
    return rows, found


@kernel
def _walk(trie: Trie, text: Int32s, opens: Bools, start: int, order: int) -> tuple[UInt32s, Floats]:
    """The text is cut into lanes. Each begins `order - 1` words early, to find its state."""
    _, _, suffixes, _, _, backoffs = trie
    rows, found = np.empty(len(text), np.uint32), np.empty(len(text))
    lanes = min(_LANES, len(text) // _SHORTEST_LANE + 1)
    length = -(-len(text) // lanes) | 1  # Odd, so that the lanes share no set of the cache.
    own_rows, own_found = np.zeros(lanes, np.uint32), np.empty(lanes)
    wanted, scratch = np.empty(lanes, np.int32), np.empty((6, lanes), np.uint32)
    for step in range(1 - order, length if len(text) else 1 - order):
        for lane in range(lanes):
            at, row = min(max(lane * length + step, 0), len(text) - 1), own_rows[lane]
            state = row if row < len(backoffs) else suffixes[row]
            own_rows[lane] = start if opens[at] else state
            wanted[lane] = text[at]
        _look_up(trie, wanted, own_rows, own_found, scratch)
        for lane in range(lanes):
            at = lane * length + step
            if step >= 0 and at < len(text):
                rows[at], found[at] = own_rows[lane], own_found[lane]
    return rows, found


@helper
def bucket_of(word: Any, followers: Any, vocabulary: Any) -> Any:
    """A context has as many buckets as followers, which share out the ids evenly."""
    return word * ((1 << 31) // vocabulary) * followers >> 31


@helper
def _look_up(trie: Trie, wanted: Int32s, rows: UInt32s, found: Floats, scratch: UInt32s) -> None:
    """Turn states into the rows of their words. The lanes that miss back off, and go again."""
    words, probabilities, suffixes, guides, starts, backoffs = trie
    lanes, contexts, targets = scratch[0], scratch[1], scratch[2]
    lows, sizes = scratch[3], scratch[4]
    count, vocabulary = len(wanted), np.int64(starts[1])
    for n in range(count):
        lanes[n], contexts[n], targets[n], found[n] = n, rows[n], wanted[n], 1.0
        prefetch(starts, contexts[n])
    while count:
        for n in range(count):
            start = starts[contexts[n]]
            followers = np.int64(starts[contexts[n] + 1]) - start
            lows[n] = start + bucket_of(np.int64(targets[n]), followers, vocabulary)
            sizes[n] = followers > 0
            prefetch(guides, lows[n])
        for n in range(count):
            low, high = guides[lows[n]], guides[lows[n] + sizes[n]]
            lows[n], sizes[n] = min(np.int64(low), len(words) - 1), high - low
            prefetch(words, low)
        _narrow(words, targets, lows, sizes, count, scratch[5])
        for n in range(count):
            rows[lanes[n]] = lows[n]
            sizes[n] &= words[lows[n]] == targets[n]
        missing = np.uint64(0)
        for n in range(count):
            lanes[missing], contexts[missing], targets[missing] = lanes[n], contexts[n], targets[n]
            missing += np.uint64(sizes[n] == 0)
        count = int(np.int64(missing))
        for n in range(count):
            prefetch(backoffs, contexts[n])
            prefetch(suffixes, contexts[n])
        for n in range(count):
            found[lanes[n]] *= backoffs[contexts[n]]
            contexts[n] = suffixes[contexts[n]]
            prefetch(starts, contexts[n])
    for n in range(len(wanted)):
        prefetch(probabilities, rows[n])
    for n in range(len(wanted)):
        found[n] = max(found[n] * probabilities[rows[n]], SMALLEST)


@helper
def _narrow(
    words: Int32s, targets: UInt32s, lows: UInt32s, sizes: UInt32s, count: int, wide: UInt32s
) -> None:
    """Halve each span, until it is the last row whose word is not above the target."""
    for n in range(count):
        wide[n] = n
    while count:
        left = np.uint64(0)
        for n in range(count):
            span = wide[left] = wide[n]
            left += np.uint64(sizes[span] > 1)
        count = int(np.int64(left))
        for n in range(count):
            span = wide[n]
            half = np.uint32(sizes[span] >> 1)
            lows[span] += half * (words[lows[span] + half] <= targets[span])
            sizes[span] -= half
