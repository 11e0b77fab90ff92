"""Scores of single tokens, of lists of tokens, and of unfinished sentences."""

import math

import numpy as np
import polars as pl
import pyarrow as pa
import pytest

from charlm.errors import InputError
from tests.oracle import KneserNey, segments_of
from tests.support import random_lines, small_parts, write_records

LINES = ["a b c", "a b d", "b c"]


def test_each_token_has_its_row(train):
    _, model = train(LINES, order=3)
    rows = model.score_tokens(["a b zebra\nc", None, "b"])
    assert rows.drop("log10_prob").rows() == [
        (0, 0, "a", 2, False),
        (0, 1, "b", 3, False),
        (0, 2, "zebra", 1, True),
        (0, 3, "</s>", 1, False),
        (0, 4, "c", 1, False),
        (0, 5, "</s>", 2, False),
        (2, 0, "b", 2, False),
        (2, 1, "</s>", 1, False),
    ]
    oracle = KneserNey(segments_of(LINES), 3)
    assert rows["log10_prob"][2] == pytest.approx(math.log10(oracle.probability("z", ["a", "b"])))


@pytest.mark.parametrize(
    "options", [{}, {"smoothing": "stupid-backoff", "segment": "none"}], ids=str
)
def test_the_flow_and_python_give_the_same_tokens(train, build, tmp_path, monkeypatch, options):
    monkeypatch.setattr("charlm.text.segments.BATCH_BYTES", 500)
    _, model = train(random_lines(0, 200), **options)
    texts = [*random_lines(1, 200, words=40), None, "w0 w1\nw2", " "]
    corpus = write_records(tmp_path / "c.jsonl", [{"text": text} for text in texts])
    assert "token_scores" not in build("score_text", model="train", corpus=corpus).manifest.tables
    with small_parts():
        run = build("score_text", model="train", corpus=corpus, per_token=True)
    tokens, documents = run.read("token_scores"), run.read("scores").filter(pl.col("tokens") > 0)
    assert tokens.equals(model.score_tokens(texts))
    figure = tokens.columns[3]
    summed = tokens.group_by("doc", maintain_order=True).agg(pl.sum(figure, "oov"))
    assert summed.select("doc", "oov").rows() == documents.select("doc", "oov").rows()
    assert summed[figure].to_list() == pytest.approx(documents[figure].to_list())


def test_only_the_last_segment_is_left_unfinished(train):
    _, model = train(LINES)
    texts = ["a b\nb", "", "a"]
    rows = model.score_tokens(texts, end=False)
    assert rows["token"].to_list() == ["a", "b", "</s>", "b", "a"]
    scores = model.score(texts, end=False)
    assert scores["tokens"].to_list() == [4, 0, 1]
    assert scores["log10_prob"][2] == pytest.approx(math.log10(model.probability("a")))


@pytest.mark.parametrize(
    "form", [list, iter, pl.Series, pa.array, lambda lists: [np.array(own, str) for own in lists]]
)
def test_lists_of_tokens_score_as_their_texts(train, monkeypatch, form):
    monkeypatch.setattr("charlm.text.segments.BATCH_BYTES", 4)
    _, model = train(LINES)
    texts = ["a b c", "", "zebra <unk> a"]
    lists = [text.split() for text in texts]
    assert model.score(form(lists)).equals(model.score(texts))
    assert model.score_tokens(form(lists)).equals(model.score_tokens(texts))


def test_a_list_of_tokens_is_not_tokenized_again_and_makes_no_boundary(train):
    _, model = train(LINES, tokenizer="words")
    rows = model.score_tokens([["<s>", "A", "a b", "b", "</s>"], None])
    assert rows.select("token", "oov").rows() == [
        ("A", True),
        ("a b", True),
        ("b", False),
        ("</s>", False),
    ]


@pytest.mark.parametrize("texts", [[["a"], "b"], [[1]], [["a", None]], [[["a"]]]])
def test_what_is_neither_texts_nor_tokens_is_refused(train, texts):
    with pytest.raises(InputError, match="Give every text"):
        train(LINES)[1].score(texts)


def test_no_texts_give_no_rows(train):
    _, model = train(LINES)
    assert model.score([]).schema == model.score("a").schema
    assert model.score_tokens([]).schema == model.score_tokens("a").schema
