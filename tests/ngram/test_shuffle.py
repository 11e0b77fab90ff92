"""The kernel alone: ids in, n-grams out."""

from collections import Counter
from functools import partial
from unittest.mock import patch

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from charlm.ngram.grams import stable_order
from charlm.ngram.ids import BEGIN, END, FIRST_WORD, with_markers
from charlm.ngram.keys import Layout
from charlm.ngram.ranges import cut_evenly
from charlm.ngram.shuffle import Shards, map_ranges
from charlm.ngram.spills import gather, write_spill
from charlm.ngram.unigrams import whole_unigrams
from charlm.ngram.windows import Stream, Windows, continued, count_windows, sort_windows
from charlm.runtime.workers import Workers
from tests.oracle import ngrams_of

segment = st.lists(st.sampled_from([FIRST_WORD] * 4 + [5, 6, 7]), min_size=1, max_size=15)
shards = st.lists(st.lists(segment, min_size=1, max_size=6), min_size=1, max_size=4)


def stream_of(segments):
    return Stream(np.concatenate(segments), np.array([len(ids) for ids in segments]))


def ngrams_in(counted):
    rows, found = counted.rows, []
    for order in counted.orders:
        grams = rows.grams(order)
        words = zip(*(column[grams.starts].tolist() for column in rows.words[:order]), strict=True)
        found += zip(words, grams.sum(rows.counts).tolist(), strict=True)
    return found


@given(shards, st.integers(1, 6), st.sampled_from([3, 31]), st.integers(2, 40), st.integers(4, 90))
def test_each_ngram_lies_whole_in_one_range(tmp_path_factory, corpus, order, bits, ideal, fitting):
    everything = [ids for shard in corpus for ids in shard]
    tokens = sum(map(len, everything))
    with (
        patch("charlm.ngram.shuffle.ideal_range_rows", lambda _: ideal),
        patch("charlm.ngram.shuffle.fitting_rows", lambda *_: fitting),
    ):
        ranges = map_ranges(
            Shards([partial(stream_of, shard) for shard in corpus], tokens, tokens),
            Layout(order, bits),
            ngrams_in,
            tmp_path_factory.mktemp("spills"),
            Workers.local(),
        )
    found = [row for rows in ranges for row in rows]
    for n in range(2, order + 1):
        assert [row for row in found if len(row[0]) == n] == sorted(
            ngrams_of(everything, n).items()
        )
    unigrams = sum((Counter({gram: count}) for gram, count in found if len(gram) == 1), Counter())
    assert unigrams == ngrams_of(everything, 1)


@pytest.mark.parametrize("count", [1, 2**6 - 1, 2**6, 2**32 - 1])
def test_a_count_survives_sorting_whether_or_not_the_key_has_room_for_it(count):
    layout = Layout(4, 30)
    assert layout.spare_bits == 6
    (key,) = count_windows(stream_of([[5], [4]]), layout, 0, 2).keys
    ordered = sort_windows(Windows([key[::-1].copy()], np.array([count, 1], np.uint32)), layout)
    assert layout.unpack(ordered.keys, "w1").tolist() == [4, 5]
    assert ordered.counts.tolist() == [1, count]


def test_a_spill_that_was_cut_short_is_noticed(tmp_path):
    layout = Layout(2, 3)
    whole = write_spill(tmp_path / "spill", count_windows(stream_of([[4, 5, 6]]), layout, 0, 3))
    whole.path.write_bytes(whole.path.read_bytes()[:-1])
    with pytest.raises(OSError, match="cut short"):
        gather([whole], layout, 0, 2**6)


@given(st.lists(st.integers(1, 60), min_size=1, max_size=40), st.integers(4, 50))
def test_only_a_range_of_one_value_is_much_too_large(rows, size):
    values = 3 * np.arange(len(rows))
    bounds = cut_evenly(values, np.array(rows), size)
    of_value = np.searchsorted(bounds, values, side="right") - 1
    for number in np.flatnonzero(np.bincount(of_value, rows) > 1.25 * size):
        assert bounds[number + 1] == bounds[number] + 1


@given(
    st.lists(st.lists(st.integers(4, 12), min_size=1), min_size=1, max_size=6), st.integers(1, 5)
)
def test_shares_of_a_word_add_up_across_ranges(ranges, most):
    words = iter(sorted(word for own in ranges for word in own))
    counted = [Counter(next(words) for _ in own) for own in ranges]
    shares = [
        pl.DataFrame({"word": list(own), "count": list(own.values()), "first": 9 - number})
        for number, own in enumerate(counted)
    ]
    expected = [
        (word, count, min(9 - number for number, own in enumerate(counted) if word in own))
        for word, count in sum(counted, Counter()).items()
    ]
    assert pl.concat(whole_unigrams(shares, most)).rows() == expected


@given(st.lists(st.integers(0, 3) | st.just(2**62)))
def test_a_stable_order_of_small_and_huge_numbers(values):
    expected = sorted(range(len(values)), key=values.__getitem__)
    assert stable_order(np.array(values, np.int64)).tolist() == expected


def test_markers_surround_each_segment():
    ids, lengths = with_markers(np.array([7, 8, 9]), np.array([2, 0, 1]))
    assert ids.tolist() == [BEGIN, 7, 8, END, BEGIN, END, BEGIN, 9, END]
    assert lengths.tolist() == [4, 2, 3]


def test_one_long_segment_borrows_from_as_many_shards_as_it_takes():
    later = [np.array(ids, int) for ids in ([], [6], [7, 8, 9])]
    stream = continued(np.array([4, 5]), later, order=4)
    assert (stream.ids.tolist(), stream.size) == ([4, 5, 6, 7, 8], 2)
