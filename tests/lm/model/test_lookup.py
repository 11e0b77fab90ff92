"""Every way of asking a model gives the same probabilities."""

import shutil

import numpy as np
import polars as pl
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import charlm
from charlm.arrays.hashing import StringTable
from charlm.arrays.ragged import as_strings_array, spans_of
from charlm.errors import DamageError
from charlm.lm.model.contexts import states_after
from charlm.lm.model.lexicon import Lexicon
from charlm.lm.model.ngrams import OOV
from charlm.lm.model.stored import StoredModel
from charlm.ngram.ids import BEGIN, END, FIRST_WORD, SPECIAL_WORDS, UNKNOWN
from tests.oracle import KneserNey, segments_of
from tests.support import random_lines

words = st.text("!<aé🦉", min_size=1, max_size=2)


@given(st.sets(words), st.lists(words | st.sampled_from(["", "<unk>", "<s>", "</s>"])))
def test_a_lexicon_knows_its_words_and_no_marker(known, asked):
    known = sorted(known, key=str.encode)
    table, _ = StringTable.of(*spans_of(as_strings_array([*SPECIAL_WORDS, *known])))
    ids = {word: FIRST_WORD + n for n, word in enumerate(known)} | {"<unk>": UNKNOWN}
    found = Lexicon(table).find(as_strings_array(asked))
    assert found.tolist() == [ids.get(word, OOV) for word in asked]


@pytest.mark.parametrize("order", [1, 2, 4])
@pytest.mark.parametrize(
    "options", [{}, {"prune": [1]}, {"arpa": True}, {"smoothing": "stupid-backoff"}], ids=str
)
def test_batches_steps_and_distributions_agree(train, build, order, options):
    run, _ = train(random_lines(0, 200, words=8), order=order + ("arpa" in options), **options)
    if "arpa" in options:
        run = build("ngram_model", from_arpa=run.path / "model.arpa")
    text_model = StoredModel.of(run).load()
    model = text_model.ngrams
    segments = np.random.default_rng(0).integers(UNKNOWN, model.words, (50, 6))
    scored = model.scores(segments.ravel(), np.full(50, 6), True, np.ones(50, bool))
    scores, state = scored.probabilities.reshape(50, 7), model.start(np.full(50, BEGIN))
    for at, following in enumerate([*segments.T, np.full(50, END)]):
        contexts = [text_model.lexicon.tokens[ids].to_list() for ids in segments[:, :at]]
        assert state.tolist() == states_after(text_model, contexts).tolist()
        if "smoothing" not in options:
            everything = model.distribution(state)
            assert everything[range(50), following] == pytest.approx(scores[:, at])
            assert everything.sum(axis=1) == pytest.approx(1, abs=1e-5)
        state, stepped = model.step(state, following, at + 1)
        assert stepped == pytest.approx(scores[:, at])


def test_lanes_and_blocks_change_no_probability(train, monkeypatch):
    """The long line spans many lanes, and the words after `crowd` share few buckets."""
    monkeypatch.setattr("charlm.lm.model.building.ROWS_IN_A_BLOCK", 50)
    monkeypatch.setattr("charlm.lm.model.stored.ROWS_AT_ONCE", 70)
    lines = [*random_lines(0, 300, words=400), *(f"crowd x{n}" for n in range(40))]
    _, model = train(lines, order=5)
    oracle, text = KneserNey(segments_of(lines), 5), " ".join(lines[::3] + lines[-40:]).split()
    expected = [oracle.probability(word, text[max(0, at - 9) : at]) for at, word in enumerate(text)]
    found = model.score_tokens([text], end=False)["log10_prob"]
    assert (10**found).to_list() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("table", "column", "value"),
    [
        ("order_2", "word", 10**6),
        ("order_2", "word", -1),
        ("order_1", "children", -1),
        ("order_2", "children", 10**6),
        ("order_1", "token", "same"),
    ],
)
def test_a_table_that_would_lead_astray_is_refused(build, tmp_path, table, column, value):
    (tmp_path / "c.txt").write_text("a b c\nb c a\n")
    run = build("ngram_model", corpus=tmp_path / "c.txt", order=3)
    (file,) = run.files(table)
    pl.DataFrame(pq.read_table(file)).with_columns(pl.lit(value).alias(column)).write_parquet(file)
    with pytest.raises(DamageError, match=table):
        StoredModel.of(run).load()


def test_a_loaded_model_outlives_its_run(train, out, cache):
    run, model = train(["a b"], smoothing="stupid-backoff")
    other = charlm.load_model(run.path)
    for folder in (out, cache):
        shutil.rmtree(folder)
    assert model.generate(count=1, unfiltered=True)["text"].to_list() == ["a b"]
    assert other.score("a b")["log10_score"].to_list() == [0]
