import math

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import charlm
from charlm.errors import InputError
from charlm.lm.score.buckets import buckets, find_cuts
from charlm.lm.tables import SCORES
from tests.support import random_lines, rows_by_table, small_parts, write_lines, write_records


def thirds(perplexities):
    ranked = sorted((p, doc) for doc, p in enumerate(perplexities) if p is not None)
    names = {
        doc: ["head", "middle", "tail"][3 * rank // len(ranked)]
        for rank, (_, doc) in enumerate(ranked)
    }
    return [names.get(doc) for doc in range(len(perplexities))]


@given(
    st.lists(st.sampled_from([None, 1.0, 2.5, math.nextafter(2.5, 3)]) | st.floats(1, 1e99)),
    st.integers(1, 4),
)
def test_buckets_are_exact_thirds(perplexities, parts):
    values = np.array(perplexities, float)
    cuts = find_cuts(lambda: np.array_split(values, parts), int(np.isfinite(values).sum()))
    assert buckets(values, np.arange(len(values)), cuts).to_pylist() == thirds(perplexities)


def test_the_models_tokenizer_reads_the_text(train):
    _, model = train(["owls hunt mice"], tokenizer="words")
    (row,) = model.score("OWLS hunt voles").to_dicts()
    assert (row["tokens"], row["oov"]) == (4, 1)
    assert row["perplexity"] == pytest.approx(10 ** (-row["log10_prob"] / 4))


def test_a_literal_unknown_is_not_out_of_vocabulary(train):
    assert train(["a b"])[1].score(["<unk> a", "zebra a"])["oov"].to_list() == [0, 1]


def test_scores_keep_ids_and_columns_in_input_order(train, build, tmp_path):
    _, model = train(random_lines(0, 200))
    texts = [*random_lines(1, 60, words=40), None, "w0 w1\nw2", " "]
    records = [{"id": f"{n:03}", "site": "x", "text": text} for n, text in enumerate(texts)]
    corpus = write_records(tmp_path / "crawl.jsonl", records)
    with small_parts():
        run = build("score_text", model="train", corpus=corpus, meta=["site"], with_text=True)
    scores = run.read("scores")
    assert run.manifest.dataset == "crawl-train"
    assert scores.columns == [
        "doc",
        "source",
        "row",
        "id",
        "site",
        "text",
        "tokens",
        "oov",
        "log10_prob",
        "perplexity",
        "bucket",
        "bits_per_char",
        "fluency",
    ]
    assert scores.select("id", "site", "text").to_dicts() == records
    assert scores[:, 5:10].equals(model.score(texts))
    assert scores["tokens"].to_list()[-3:] == [0, 5, 0]
    assert scores["bucket"].to_list() == thirds(scores["perplexity"].to_list())
    overall = 10 ** (-scores["log10_prob"].sum() / scores["tokens"].sum())
    assert run.manifest.metrics["perplexity"] == pytest.approx(overall)


def test_stupid_backoff_does_not_call_its_scores_probabilities(train, build, tmp_path):
    train(["a b"], smoothing="stupid-backoff")
    run = build("score_text", model="train", corpus=write_lines(tmp_path / "t.txt", ["a b"]))
    assert run.read("scores").select("log10_score", "pseudo_perplexity").rows() == [(0, 1)]
    assert "perplexity" not in run.manifest.metrics


def test_an_empty_text_has_no_score(train):
    assert train(["a b"])[1].score(["", None]).drop("text").rows() == [(0, 0, None, None)] * 2


@pytest.mark.parametrize("tokenizer", ["words", "whitespace", "ascii", "chars"])
def test_special_words_in_a_context_are_those_words(train, tokenizer):
    _, model = train(["a b", "b a b"], tokenizer=tokenizer)
    assert model.probability("a", "<s>") == model.probability("a", "")
    assert model.next_tokens("<s> a") == model.next_tokens("a")
    assert model.probability("b", "a <unk>") == model.probability("b", "a z")


@pytest.mark.parametrize(
    "texts",
    [
        pl.DataFrame({"text": ["a"]}),
        pd.DataFrame({"text": ["a"]}),
        [{"text": "a"}],
        {"a": 1},
        [1.5],
    ],
)
def test_what_is_no_text_is_refused(train, texts):
    for call in (charlm.count_ngrams, train(["a"])[1].score, charlm.fit_names):
        with pytest.raises(InputError, match="Give"):
            call(texts)


def test_columns_of_any_library_are_texts():
    for column in (
        pd.Series(["a", None]),
        pd.Series(["a", None], dtype="string"),
        pa.array(["a", None]),
    ):
        assert charlm.count_ngrams(column, 1)[1].rows() == [("a", 1)]


@pytest.mark.parametrize("smoothing", ["kneser-ney", "stupid-backoff"])
def test_no_carried_column_displaces_a_figure(train, build, tmp_path, smoothing):
    train(["a b"], smoothing=smoothing)
    names = [column.name for column in SCORES.columns if column.name != "text"]
    corpus = write_records(tmp_path / "c.jsonl", [dict.fromkeys([*names, "text"], "a b")])
    (row,) = build("score_text", model="train", corpus=corpus, meta=names).read("scores").to_dicts()
    assert [row[f"meta_{name}"] for name in names] == ["a b"] * len(names)
    assert (row["doc"], row["tokens"], row["bucket"]) == (0, 3, "head")


def test_perplexity_without_oov_leaves_out_just_those_tokens(train, build, tmp_path):
    _, model = train(["a b", "b a"])
    run = build("score_text", model="train", corpus=write_lines(tmp_path / "t.txt", ["a zebra"]))
    known = model.probability("a") * model.probability("</s>", "a zebra")
    assert run.manifest.metrics["perplexity_without_oov"] == pytest.approx(known ** (-1 / 2))


def test_signals_worked_from_single_probabilities(train, build, tmp_path):
    _, model = train(["a b c", "b a", "c c a b"], order=2)
    corpus = write_lines(tmp_path / "t.txt", ["a b zebra", "c", "b b b a"])
    run = build("score_text", model="train", corpus=corpus)
    scores = run.read("scores")
    row = scores.row(0, named=True)
    assert row["bits_per_char"] == pytest.approx(-math.log2(10 ** row["log10_prob"]) / 9)
    # Nothing is known to follow an unknown word, so there the unigrams decide.
    alone = sum(math.log10(model.probability(w, "zebra")) for w in ("a", "b", "<unk>", "</s>"))
    assert row["fluency"] == pytest.approx((row["log10_prob"] - alone) / 4)
    cutoffs = [run.manifest.metrics[f"{name}_cutoff"] for name in ("middle", "tail")]
    assert cutoffs == scores["perplexity"].sort().to_list()[1:]


def test_a_small_vocabulary_wins_no_unknown_words(train, build, tmp_path):
    train(random_lines(0, 2000, words=3000), dataset="general")
    train(["owls hunt w0 mice", "owls hunt w1 voles", "w0 owls hunt"] * 3, dataset="owls")
    lines = ["owls hunt w0 voles", "xq zv qq jx " * 5, random_lines(0, 9, words=3000)[8]]
    corpus = write_lines(tmp_path / "t.txt", lines)
    run = build("score_text", model="owls", against="general", corpus=corpus)
    own, gibberish, general = run.read("scores")["advantage"]
    assert own > 1 > 0.1 > abs(gibberish)
    assert general < -0.3


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"tokenizer": "ascii"}, "--tokenizer is whitespace for one and ascii"),
        ({"segment": "sentence"}, "--segment is line for one and sentence"),
        ({"no_punctuation": True}, "only one has --no-punctuation"),
        ({"smoothing": "stupid-backoff"}, "--against needs probabilities"),
    ],
)
def test_unlike_models_are_not_compared(train, build, tmp_path, options, named):
    train(["a b"], dataset="one")
    train(["a b"], dataset="other", **options)
    with pytest.raises(InputError, match=named):
        build("score_text", model="one", against="other", corpus=tmp_path / "train.txt")


@pytest.mark.parametrize("extras", [{}, {"per_token": True, "with_text": True}])
def test_only_new_files_are_scored(train, build, tmp_path, extras):
    train(random_lines(0, 200))
    folder, options = tmp_path / "feed", {"model": "train", **extras}
    for name in "ace":
        write_lines(folder / f"{name}.txt", random_lines(name, 30))
    build("score_text", corpus=folder, **options)
    write_lines(folder / "b.txt", random_lines("b", 30))
    (folder / "e.txt").unlink()
    again = build("score_text", corpus=folder, **options)
    afresh = build("score_text", corpus=folder, force=True, **options)
    assert (again.manifest.metrics["scored_files"], afresh.manifest.metrics["scored_files"]) == (
        1,
        3,
    )
    assert rows_by_table(again) == rows_by_table(afresh)
    assert again.manifest.metrics["perplexity"] == afresh.manifest.metrics["perplexity"]
    train(random_lines(1, 200))
    assert build("score_text", corpus=folder, **options).manifest.metrics["scored_files"] == 3
