"""Discounts, words and the holdout: what is decided before any n-gram gets a weight."""

import numpy as np
import pytest

import charlm
from charlm.errors import InputError
from charlm.lm.estimate.discounts import FALLBACK_DISCOUNTS, discounts_from, estimate
from charlm.lm.options import ModelOptions
from charlm.ngram.ids import FIRST_WORD
from tests.oracle import KneserNey, segments_of
from tests.support import random_lines, write_lines


def test_discounts_by_hand():
    # Y = 100 / (100 + 2 × 50) = 1/2
    assert discounts_from(np.array([100, 50, 20, 10])) == pytest.approx([0.5, 1.4, 2])


@pytest.mark.parametrize("counts", [[0, 5, 3, 1], [9, 0, 3, 1], [9, 5, 0, 0], [9, 1, 50, 1]])
def test_counts_that_give_no_usable_discount(counts):
    assert discounts_from(np.array(counts)) == FALLBACK_DISCOUNTS


@pytest.mark.parametrize("order", [1, 2, 3, 6])
def test_estimating_in_memory_equals_the_formula(order):
    segments = segments_of(random_lines(0, 150, words=10))
    ids = np.array([FIRST_WORD + int(word[1:]) for segment in segments for word in segment])
    lengths = np.array(list(map(len, segments)))
    oracle = KneserNey(segments, order)
    expected = [
        oracle.probability(word, segment[:at])
        for segment in segments
        for at, word in enumerate([*segment, "</s>"])
    ]
    model = estimate(ids, lengths, FIRST_WORD + 10, order)
    scored = model.scores(ids, lengths, True, np.ones(len(lengths), bool))
    assert scored.probabilities == pytest.approx(expected)


def test_of_equally_frequent_words_the_first_in_byte_order_stay(train):
    assert train(["z z é b a"], max_vocabulary=3)[1].vocabulary == ["</s>", "<unk>", "a", "b", "z"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_word_list_as_people_save_it(train, tmp_path, encoding):
    (tmp_path / "words").write_bytes("OWL\t1\r\n\r\n  Cafe\u0301 k a f\r\ndon’t".encode(encoding))
    _, model = train(["owl café don't vole"], tokenizer="words", vocabulary=tmp_path / "words")
    assert model.vocabulary[2:] == ["café", "don't", "owl"]


def test_a_word_list_names_the_space_as_arpa_does(train, tmp_path):
    listed = write_lines(tmp_path / "words", ["a", "<sp>", "\u00a0"])
    _, model = train(["a b\u00a0a"], tokenizer="chars", vocabulary=listed)
    assert model.vocabulary[2:] == [" ", "a", "\u00a0"]


def test_an_empty_word_list_is_refused(train, tmp_path):
    with pytest.raises(InputError, match="lists no words"):
        train(["a"], vocabulary=write_lines(tmp_path / "words", [" ", ""]))


def test_a_tail_holdout_equals_training_on_the_rest_and_scoring_it(train, tmp_path):
    lines = random_lines(1, 100, words=200)
    held, _ = train(lines, holdout=0.3, holdout_by="tail")
    _, model = train(lines[:70], out=tmp_path / "rest")
    scores, metrics = model.score(lines[70:]).sum(), held.manifest.metrics
    assert charlm.load_model(held.path).vocabulary == model.vocabulary
    assert (metrics["holdout_tokens"], metrics["oov"]) == scores.select("tokens", "oov").row(0)
    assert metrics["perplexity"] == pytest.approx(
        10 ** (-scores["log10_prob"] / scores["tokens"])[0]
    )


def test_a_hash_holdout_ignores_a_documents_place_and_neighbours(train):
    lines = [f"only{n}" for n in range(100)]
    alone = set(train(lines, holdout=0.5)[1].vocabulary)
    among_others = set(train(["other", *reversed(lines)], holdout=0.5)[1].vocabulary)
    assert 30 < len(alone) < 70
    assert among_others - {"other"} == alone


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"prune": [1, 0]}, "never decrease"),
        ({"prune": [-1]}, "start at 0"),
        ({"prune": [0, 1, 2], "order": 2}, "3 thresholds"),
        ({"max_vocabulary": 5, "vocabulary": "words"}, "not both"),
        ({"train_unknown": True}, "needs --max-vocabulary"),
        ({"arpa": True, "order": 1}, "--order 2"),
        ({"arpa": True, "smoothing": "stupid-backoff"}, "kneser-ney"),
        ({"alpha": 0.5}, "belongs to"),
    ],
)
def test_options_that_contradict_each_other(options, cause):
    with pytest.raises(InputError, match=cause):
        ModelOptions.parse(**options)
