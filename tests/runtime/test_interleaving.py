from threading import Barrier

import pytest
from hypothesis import given
from hypothesis import strategies as st

from charlm.runtime.interleaving import interleaved


@given(st.lists(st.lists(st.integers(0, 3), max_size=4), max_size=6), st.integers(1, 3))
def test_each_source_comes_whole_and_in_order(lists, threads):
    found = sorted(interleaved(map(iter, lists), threads), key=lambda pair: pair[0])
    assert found == [(number, item) for number, items in enumerate(lists) for item in items]


def test_sources_work_at_the_same_time():
    both = Barrier(2, timeout=30)
    sources = [(both.wait() for _ in range(3)) for _ in range(2)]
    assert len(list(interleaved(sources, 2))) == 6


def test_a_sources_error_comes_out():
    with pytest.raises(ZeroDivisionError):
        list(interleaved([iter([1, 2]), (1 / n for n in [1, 0])], 2))
