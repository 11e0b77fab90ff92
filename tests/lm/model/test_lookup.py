"""Every way of asking a model gives the same probabilities."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from charlm.lm.model.contexts import state_after
from charlm.lm.model.level import ABSENT, Level
from charlm.lm.model.lexicon import OOV, Lexicon, with_special_words
from charlm.lm.model.stored import StoredModel
from charlm.ngram.ids import BEGIN, END, FIRST_WORD, UNKNOWN
from tests.support import random_lines


@given(st.lists(st.sets(st.integers(0, 40)), min_size=1, max_size=8))
def test_a_level_finds_each_word_after_each_context(followers):
    ngrams = [(context, word) for context, own in enumerate(followers) for word in sorted(own)]
    words = np.array([word for _, word in ngrams], np.int32)
    starts = np.cumsum([0, *map(len, followers)])
    level = Level(words, np.ones(len(words)), starts, np.ones(len(followers)))
    asked = [(context, word) for context in range(len(followers)) for word in range(42)]
    expected = [ngrams.index(pair) if pair in ngrams else ABSENT for pair in asked]
    assert level.find(*np.array(asked).T).tolist() == expected
    assert [level.find_one(*pair) for pair in asked] == expected
    if rows := list(range(len(ngrams)))[1::2]:
        assert level.contexts_of(np.array(rows)).tolist() == [ngrams[row][0] for row in rows]


words = st.text("!<aé🦉", min_size=1, max_size=2)


@given(st.sets(words), st.lists(words | st.sampled_from(["<unk>", "<s>", "</s>"])))
def test_a_lexicon_knows_its_words_and_no_marker(known, asked):
    known = sorted(known, key=str.encode)
    lexicon = Lexicon(with_special_words(pl.Series(known, dtype=pl.String)))
    ids = {word: FIRST_WORD + n for n, word in enumerate(known)} | {"<unk>": UNKNOWN}
    assert ids.items() <= lexicon.ids.items()
    found = lexicon.find(pl.Series(asked, dtype=pl.String))
    assert found.tolist() == [ids.get(word, OOV) for word in asked]


@pytest.mark.parametrize("order", [2, 4])
@pytest.mark.parametrize(
    "options", [{}, {"prune": [0, 1]}, {"arpa": True}, {"smoothing": "stupid-backoff"}], ids=str
)
def test_batches_steps_and_distributions_agree(train, build, order, options):
    run, _ = train(random_lines(0, 200, words=8), order=order, **options)
    if "arpa" in options:
        run = build("ngram_model", from_arpa=run.path / "model.arpa")
    text_model = StoredModel.of(run).load()
    model = text_model.ngrams
    segments = np.random.default_rng(0).integers(UNKNOWN, model.words, (50, 7))
    segments[:, 0], segments[:, -1] = BEGIN, END
    scores = model.scores(segments.ravel(), np.full(50, 7)).reshape(50, 7)
    state = model.start(segments[:, 0])
    for at in range(1, 7):
        assert state.tolist() == [
            state_after(text_model, ids) for ids in segments[:, 1:at].tolist()
        ]
        if "smoothing" not in options:
            everything = model.distribution(state)
            assert everything[range(50), segments[:, at]] == pytest.approx(scores[:, at])
            assert everything.sum(axis=1) == pytest.approx(1, abs=1e-5)
        state, stepped = model.step(state, segments[:, at], at)
        assert stepped == pytest.approx(scores[:, at])
