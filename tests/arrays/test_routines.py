import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from charlm.arrays.ragged import bytes_of, counting_from, cut_strings
from charlm.arrays.ranking import largest
from charlm.arrays.words import merge_sorted


@given(st.lists(st.tuples(st.integers(0, 99), st.integers(0, 4))))
def test_counting_within_spans(spans):
    starts, lengths = np.array(spans, int).reshape(-1, 2).T
    expected = [start + n for start, length in spans for n in range(length)]
    assert counting_from(starts, lengths).tolist() == expected


@given(st.lists(st.text(max_size=5)))
def test_strings_come_back_from_their_bytes(texts):
    assert cut_strings(*bytes_of(pa.array(texts, pa.large_string()))).to_pylist() == texts


@given(st.integers(0, 3000), st.integers(1, 50), st.integers(1, 20))
def test_the_largest_values_and_of_equals_the_earliest(size, different, count):
    values = np.random.default_rng(size).integers(different, size=size)
    assert largest(values, count).tolist() == sorted(range(size), key=lambda n: -values[n])[:count]


@given(st.lists(st.lists(st.text("aZé\uffff🦉", max_size=3), unique=True), min_size=1))
def test_merged_words_are_in_byte_order_and_each_list_finds_its_own(lists):
    words, places = merge_sorted([pa.array(own, pa.large_string()) for own in lists])
    assert words.to_pylist() == sorted({word for own in lists for word in own}, key=str.encode)
    assert [words.take(own).to_pylist() for own in places] == lists
