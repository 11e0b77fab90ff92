import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from charlm.ngram.keys import Layout, bits_for, from_polars, to_polars

extras = st.lists(st.integers(1, 40), max_size=2).map(
    lambda bits: tuple(zip("xy", bits, strict=False))
)
layouts = st.builds(Layout, st.integers(1, 12), st.integers(1, 31), extras)


def packed(layout):
    """Rows of extreme values, which show any bit that spills into a neighbour; and their keys."""
    rng = np.random.default_rng(0)
    fields = {
        name: rng.choice([0, 1, 2 ** (bits - 1), 2**bits - 1], 60).astype(np.int64)
        for name, (_, _, bits) in layout.fields.items()
    }
    keys = [np.full((60, 2), 2**64 - 1, np.uint64) for _ in range(layout.keys)]
    layout.pack(fields, keys)
    return {name: column.tolist() for name, column in fields.items()}, keys


@given(layouts)
def test_every_field_comes_back(layout):
    fields, keys = packed(layout)
    assert {name: layout.unpack(keys, name).tolist() for name in fields} == fields


@given(layouts)
def test_polars_sorts_keys_as_their_rows_sort(layout):
    fields, keys = packed(layout)
    in_first_key = [name for name, (key, _, _) in layout.fields.items() if key == 0]
    ordered = [from_polars(to_polars(keys[0]).sort())]
    found = zip(*(layout.unpack(ordered, name).tolist() for name in in_first_key), strict=True)
    assert list(found) == sorted(zip(*map(fields.get, in_first_key), strict=True))


@given(layouts)
def test_a_head_is_the_first_two_words(layout):
    fields, keys = packed(layout)
    expected = fields["w1"]
    if layout.order > 1:
        expected = [a << layout.word_bits | b for a, b in zip(expected, fields["w2"], strict=True)]
    assert layout.heads(keys[0]).tolist() == expected


def test_bits_hold_the_last_value():
    assert [bits_for(values) for values in (1, 2, 3, 4, 5, 2**31)] == [1, 1, 2, 2, 3, 31]
