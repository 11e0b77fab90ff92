import os
import random
import shutil
from collections import Counter
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest

import charlm
from charlm.errors import GateError, InputError
from charlm.lm.model.stored import StoredModel
from charlm.lm.refine.expectations import expectations
from tests.lm.arpa.test_arpa import HAND_MADE
from tests.report import dom
from tests.support import assert_frequencies, first_words, random_lines, write_lines


def loaded(run):
    return charlm.load_model(run.path)


def perplexity(run, lines):
    scores = loaded(run).score(lines)
    return 10 ** -(scores["log10_prob"].sum() / scores["tokens"].sum())


def assert_is_a_distribution(run):
    """After every context that it lists, and so after any."""
    ngrams = StoredModel.of(run).load().ngrams
    found = ngrams.distribution(np.arange(len(ngrams.trie.backoffs)))
    assert found.sum(axis=1) == pytest.approx(1, abs=1e-6)
    assert found.min() >= 0
    assert loaded(run).score(["zebra w0 a", *random_lines(9, 20)])["log10_prob"].is_finite().all()


@pytest.fixture
def any_model(train, build, tmp_path):
    """Of a random order and vocabulary; estimated in one of several ways, or imported."""

    def make(rng, name):
        if rng.random() < 0.15:  # It does not even sum to 1.
            (tmp_path / "m.arpa").write_text(HAND_MADE)
            return build("ngram_model", from_arpa=tmp_path / "m.arpa", dataset=name)
        lines = random_lines(rng.random(), rng.choice([1, 8, 60]), rng.choice([1, 3, 12]), 6)
        lines = [line.replace("w1", name) for line in lines]
        limited = {"max_vocabulary": 2, "train_unknown": rng.random() < 0.5}
        options = rng.choice([{}, {}, {"prune": [1]}, limited])
        order = rng.randint(1, 4)
        run, _ = train(lines, order=order, arpa=order > 1, dataset=name, **options)
        if order > 1 and rng.random() < 0.3:
            return build("ngram_model", from_arpa=run.path / "model.arpa", dataset=name)
        return run

    return make


@pytest.mark.parametrize("seed", range(25))
def test_any_mixture_sums_to_one_however_it_is_tuned_and_pruned(any_model, build, tmp_path, seed):
    rng = random.Random(seed)
    models = [any_model(rng, name).path for name in "abc"[: rng.randint(2, 3)]]
    tune = [write_lines(tmp_path / "dev.txt", random_lines(seed, 10, 5))] * (seed % 2)
    with patch("charlm.lm.refine.mixing.ROWS_IN_A_BLOCK", 7):
        mixed = build("mix_models", model=models, tune=tune)
    assert_is_a_distribution(mixed)
    sizes = mixed.manifest.metrics["ngrams"]
    limit = rng.randint(sizes[0], sum(sizes))
    pruned = build("ngram_model", from_model=mixed.path, max_ngrams=limit)
    assert sum(pruned.manifest.metrics["ngrams"]) == limit
    assert_is_a_distribution(pruned)
    assert_is_a_distribution(build("mix_models", model=[pruned.path, models[0]]))


def test_listed_ngrams_get_the_weighted_sum(train, build):
    texts = random_lines(0, 40, 6), [line.replace("w1", "x") for line in random_lines(1, 40, 4)]
    _, one = train(texts[0], order=3, dataset="one")
    _, two = train(texts[1], order=2, dataset="two")
    run = build("mix_models", model=["one", "two"], weight=[3, 1])
    mixed = loaded(run)
    assert (run.manifest.dataset, run.manifest.metrics["weights"]) == ("one-two", [0.75, 0.25])
    assert set(mixed.vocabulary) == {*one.vocabulary, *two.vocabulary}

    def given(model, word, context):
        lacking = set(mixed.vocabulary) - set(model.vocabulary)
        return model.probability(word, context) / (len(lacking) + 1 if word in lacking else 1)

    for words in (line.split() for line in texts[0]):
        for at, word in enumerate([*words, "</s>"]):
            context = " ".join(words[:at])
            expected = 0.75 * given(one, word, context) + 0.25 * given(two, word, context)
            assert mixed.probability(word, context) == pytest.approx(expected)
    assert_frequencies(first_words(mixed, "w0 x"), dict(mixed.next_tokens("w0 x", 99)))
    shown = dom.rows(dom.panel(dom.page_of(build("report")), "model/one-two", "Mixed from"))
    assert shown == [["one", "0.750"], ["two", "0.250"]]


@pytest.mark.parametrize("options", [{}, {"prune": [0, 1]}, {"max_vocabulary": 20}, {"order": 1}])
def test_tuning_one_model_keeps_its_counts(train, build, tmp_path, options):
    whole, _ = train(random_lines(0, 300), **({"order": 3} | options))
    lines = random_lines(1, 200, words=40)
    run = build("ngram_model", from_model="train", tune=write_lines(tmp_path / "dev.txt", lines))
    metrics = run.manifest.metrics
    assert metrics["perplexity_before_tuning"] == pytest.approx(perplexity(whole, lines))
    assert metrics["tuning_perplexity"] == pytest.approx(perplexity(run, lines))
    assert metrics["tuning_perplexity"] < metrics["perplexity_before_tuning"]
    assert run.read("order_1").equals(whole.read("order_1"))
    assert_is_a_distribution(run)


def test_tuning_finds_the_shares_of_a_made_up_text(train, build, tmp_path):
    other = [line.replace("w", "x") for line in random_lines(1, 500, 5)]
    train(random_lines(0, 500, 5), order=1, dataset="w")
    train(other, order=1, dataset="x")
    tune = write_lines(tmp_path / "dev.txt", random_lines(2, 400, 5) + other[:100])
    weights = build("mix_models", model=["w", "x"], tune=tune).manifest.metrics["weights"]
    assert weights == pytest.approx([0.8, 0.2], abs=0.03)
    fixed = build("mix_models", model=["w", "x"], tune=tune, weight=[1, 1])
    assert fixed.manifest.metrics["weights"] == [0.5, 0.5]


def test_tuning_on_a_models_own_corpus_takes_only_its_holdout(train, build, tmp_path):
    lines, corpus = random_lines(0, 400, 60), tmp_path / "train.txt"
    held, _ = train(lines, order=3, holdout=0.2)
    tuned = build("ngram_model", from_model="train", tune=corpus).manifest.metrics
    assert tuned["perplexity_before_tuning"] == pytest.approx(held.manifest.metrics["perplexity"])
    train(lines, order=3)
    with pytest.raises(InputError, match=r"estimated from this very text.*--holdout 0\.1"):
        build("mix_models", model=["train-tuned", "train"], tune=corpus)


def test_a_mixture_is_not_tuned_to_what_its_parts_have_seen(build, out, tmp_path):
    own = write_lines(tmp_path / "own.txt", random_lines(0, 400, 60))
    general = write_lines(tmp_path / "general.txt", random_lines(1, 400, 60))
    held = build("ngram_model", corpus=own, order=3, holdout=0.2).manifest.metrics
    build("ngram_model", corpus=general, order=3)
    build("ngram_model", corpus=write_lines(tmp_path / "third.txt", random_lines(2, 99)), order=3)
    build("mix_models", model=["general", "own"], dataset="mixture")
    pruned = build("ngram_model", from_model="mixture", max_ngrams=2000)

    again = build("mix_models", model=["mixture-pruned", "third"], tune=own).manifest.metrics
    assert again["perplexity_before_tuning"] > held["perplexity"] / 2
    with pytest.raises(InputError, match="general was estimated from this very text"):
        build("mix_models", model=["mixture-pruned", "third"], tune=general)
    shutil.rmtree(out / "model/mixture")
    with pytest.raises(InputError, match="mixture-pruned was estimated from this very text"):
        build("mix_models", model=[pruned.path, "third"], tune=own)


def test_other_rows_of_a_models_file_are_other_text(build, tmp_path):
    rows = [f"{'ab'[n % 2]},{line}" for n, line in enumerate(random_lines(0, 99))]
    corpus = write_lines(tmp_path / "c.csv", ["part,text", *rows])
    whole = build("ngram_model", corpus=corpus, where=["part=a"], order=2)
    tuned = build("ngram_model", from_model="c", tune=corpus, where=["part=b"]).manifest.metrics
    expected = perplexity(whole, [row[2:] for row in rows[1::2]])
    assert tuned["perplexity_before_tuning"] == pytest.approx(expected)


def test_expectations_are_the_frequencies_of_the_models_own_text(train):
    run, model = train(random_lines(0, 50, 3, 6), order=3)
    stored = StoredModel.of(run).load()
    with patch("charlm.lm.refine.expectations.EXTRA_STEPS", 50):
        expected, _ = expectations(stored.ngrams)
    samples = model.generate(count=30_000, max_tokens=200, unfiltered=True, seed=0)["tokens"]
    texts = [("<s>", *tokens, "</s>") for tokens in samples.to_list()]
    seen = Counter(text[at : at + n] for text in texts for n in (2, 3) for at in range(len(text)))
    tokens, ids = sum(len(text) - 1 for text in texts), stored.lexicon.tokens.to_list()
    for ngram in (*product(["<s>", "w0", "w2"], ["w0", "w1"]), ("w0", "w0", "</s>")):
        row = np.zeros(1, np.uint32)
        for word in ngram:
            row, _ = stored.ngrams.trie.step(row, np.array([ids.index(word)], np.int32))
        assert expected[row[0]] == pytest.approx(seen[ngram] / tokens, rel=0.06)


def test_pruning_keeps_what_chance_does_not_explain(train, build):
    rng = random.Random(0)
    lines = [
        f"{line} snowy owls hunt" if rng.random() < 0.2 else line
        for line in random_lines(0, 900, 8)
    ]
    _, whole = train(lines, order=3)
    run = build("ngram_model", from_model="train", max_ngrams=len(whole.vocabulary) + 1 + 6)
    assert run.manifest.dataset == "train-pruned"
    assert loaded(run).probability("hunt", "snowy owls") > 0.9
    assert perplexity(run, lines) < 1.1 * perplexity(train(lines, order=3)[0], lines)


def test_a_corpus_is_estimated_once_for_any_size_and_for_export(build, tmp_path):
    options = {"corpus": write_lines(tmp_path / "c.txt", random_lines(0, 900)), "holdout": 0.2}
    whole = build("ngram_model", **options)
    with patch("flows.ngram_model.write_model", side_effect=AssertionError):
        small = build("ngram_model", max_ngrams=99, **options).manifest.metrics
        exported = build("ngram_model", arpa=True, **options)
    assert small["holdout_tokens"] == whole.manifest.metrics["holdout_tokens"]
    assert small["perplexity"] != whole.manifest.metrics["perplexity"]
    assert exported.manifest.metrics == whole.manifest.metrics | {"new_documents": 0}
    afresh = build("ngram_model", arpa=True, force=True, **options)
    assert len({(run.path / "model.arpa").read_bytes() for run in (exported, afresh)}) == 1


@pytest.mark.parametrize("size", [None, 300, 63])
def test_kenlm_scores_the_export_as_we_do(train, build, size):
    kenlm = pytest.importorskip("kenlm", reason="needs `.ci/kenlm`")
    train(random_lines(0, 300, 60), order=4, dataset="a")
    train(random_lines(1, 900, 4), order=2, dataset="b")
    run = build("mix_models", model=["a", "b"], max_ngrams=size, arpa=True)
    theirs, lines = kenlm.Model(str(run.path / "model.arpa")), random_lines(2, 50, 70)
    expected = [score for line in lines for score, *_ in theirs.full_scores(line)]
    again = build("ngram_model", from_arpa=run.path / "model.arpa")
    for own in (run, again):
        assert loaded(own).score_tokens(lines)["log10_prob"].to_list() == pytest.approx(
            expected, abs=1e-4
        )


@pytest.mark.parametrize(
    ("flow", "options", "message"),
    [
        ("mix_models", {"model": ["a"]}, "at least twice"),
        ("mix_models", {"model": ["a", "a"], "weight": [1]}, "one --weight for each"),
        ("mix_models", {"model": ["a", "cased"]}, "a and cased .* only one has --keep-case"),
        ("mix_models", {"model": ["a", "stupid"]}, "needs probabilities"),
        ("mix_models", {"model": ["a", "a"], "max_ngrams": 3}, "vocabulary alone has 5"),
        ("ngram_model", {"from_model": "a"}, "needs --tune, --max-ngrams or --arpa"),
        ("ngram_model", {"from_model": "a", "arpa": True, "order": 2}, "--order has no use"),
    ],
)
def test_refusals(train, build, flow, options, message):
    train(["x y"], tokenizer="words", dataset="a")
    train(["x y"], tokenizer="words", keep_case=True, dataset="cased")
    train(["x y"], tokenizer="words", smoothing="stupid-backoff", dataset="stupid")
    with pytest.raises(InputError, match=message):
        build(flow, **options)


def test_a_mixture_beyond_the_budget_is_refused_at_the_start(train, build):
    train(["x y"])
    with (
        patch.dict("charlm.lm.refine.refining.BYTES_PER_NGRAM", mixing=10**8),
        pytest.raises(InputError, match=r"Give --memory \d+MB"),
    ):
        build("mix_models", model=["train", "train"], memory="400MB")


def test_the_reference_task(build):
    folder = Path(os.environ.get("CHARLM_MIRROR", ""), "mix")
    if not folder.is_dir():
        pytest.skip("needs mix/ in CHARLM_MIRROR")
    for name in ("general", "fiction"):
        build("ngram_model", corpus=folder / f"{name}.txt.gz", tokenizer="whitespace", order=4)
    build("mix_models", model=["general", "fiction"], tune=folder / "dev.txt.gz", dataset="m")
    for size, most in ((10**9, 135), (300_000, 141), (60_000, 160)):
        model = build("ngram_model", from_model="m", max_ngrams=size).path
        scores = build("score_text", model=model, corpus=folder / "test.txt.gz")
        assert scores.manifest.metrics["perplexity"] <= most


def test_the_whole_model_never_stands_under_the_pruned_ones_name(build, tmp_path, out):
    options = {"corpus": write_lines(tmp_path / "c.txt", random_lines(0, 99)), "max_ngrams": 50}
    with pytest.raises(GateError):
        build("ngram_model", expect=["ngrams[1]<2"], **options)
    assert [folder.name for folder in out.glob("model/*")] == ["c-whole"]
    assert build("ngram_model", expect=["new_documents>0"], **options).manifest.dataset == "c"
