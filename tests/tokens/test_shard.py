import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from charlm.sources.batch import Batch, documents
from charlm.text.tokenizers import TOKENIZERS
from charlm.tokens.pieces import Piece, packed
from charlm.tokens.shard import Shard, StoredShard

text = st.none() | st.lists(st.sampled_from(["a ", "b ", "é ", "<s> ", "\n"])).map("".join)
pieces = st.lists(st.tuples(st.lists(text, max_size=4), st.booleans()), min_size=1, max_size=5)


def load_of(drawn):
    load = []
    for number, (texts, has_id) in enumerate(drawn):
        rows = documents(f"file{number}", range(1, len(texts) + 1), texts)
        rows = rows.with_columns(id=pl.col("row").cast(pl.String)) if has_id else rows
        load.append(Piece(f"key{number}", 0, True, Batch(rows)))
    return load


def shard_of(load):
    return Shard.tokenized(load, TOKENIZERS["whitespace"])


def content(shard):
    segments = shard.segments
    tokens = segments.token_lists().to_pylist()
    assert sorted(segments.words.to_pylist()) == sorted({word for own in tokens for word in own})
    return shard.entries, shard.documents.to_dicts(), tokens, segments.docs.tolist()


@given(pieces, st.data())
def test_a_cut_equals_those_pieces_tokenized_alone(drawn, data):
    load = load_of(drawn)
    start = data.draw(st.integers(0, len(load) - 1))
    stop = data.draw(st.integers(start + 1, len(load)))
    assert content(shard_of(load).cut(start, stop)) == content(shard_of(load[start:stop]))


@given(pieces)
def test_joined_shards_equal_one_of_all_their_pieces(drawn):
    load = load_of(drawn)
    assert content(Shard.joined([shard_of([piece]) for piece in load])) == content(shard_of(load))


@given(pieces)
def test_a_shard_comes_back_from_its_file(tmp_path_factory, drawn):
    shard = shard_of(load_of(drawn))
    stored = shard.save(tmp_path_factory.mktemp("shards"))
    assert StoredShard.open(stored.path) == stored
    assert content(Shard.load(stored.path)) == content(shard)


@pytest.mark.parametrize("kept", [0, 10, -1])
def test_a_shard_that_a_crash_cut_short_is_passed_over(tmp_path, kept):
    path = shard_of(load_of([(["a"], False)])).save(tmp_path).path
    path.write_bytes(path.read_bytes()[:kept])
    assert StoredShard.salvage(path) is None


@given(st.lists(st.integers(0, 12)))
def test_packs_keep_the_order_and_the_limit(sizes):
    packs = list(packed(sizes, lambda size: size, 10))
    assert [size for pack in packs for size in pack] == sizes
    assert all(len(pack) == 1 or sum(pack) <= 10 for pack in packs)
