import math
from collections import Counter

import pytest

import charlm
from charlm.errors import InputError
from tests.oracle import KneserNey, StupidBackoff, segments_of
from tests.support import random_lines, rows_by_table, small_parts, write_lines

HARD_CORPORA = {
    "repetitive": ["red kites circle slowly"] * 50,
    "zero discount": ["a", *["b c"] * 2, *["d e f", "g h i"] * 3],
    "one word": ["owl"],
    "literal unknown": ["a <unk> b", "<unk>", "a b"],
    "random": random_lines(0, 300),
}


def assert_scores_like(model, oracle, lines, end=("</s>",)):
    expected = []
    for line in lines:
        words = [*line.split(), *end]
        wanted = [oracle.probability(word, words[:at]) for at, word in enumerate(words)]
        found = [model.probability(word, " ".join(words[:at])) for at, word in enumerate(words)]
        assert found == pytest.approx(wanted, rel=1e-9)
        expected.append(sum(map(math.log10, wanted)))
    assert model.score(lines)[:, 3].to_list() == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("corpus", HARD_CORPORA)
@pytest.mark.parametrize(
    ("order", "prune"), [(1, [0]), (2, [0]), (3, [0, 1]), (5, [0]), (4, [1, 1, 2]), (12, [0, 0, 1])]
)
def test_kneser_ney_equals_the_formula_and_sums_to_one(train, corpus, order, prune):
    lines = HARD_CORPORA[corpus]
    with small_parts(1500, 300):
        run, model = train(lines, order=order, prune=prune)
    oracle = KneserNey(segments_of(lines), order, prune)
    assert run.manifest.metrics["discounts"] == [pytest.approx(d) for d in oracle.discounts]
    assert set(model.vocabulary) == oracle.words
    assert_scores_like(model, oracle, [*lines[:3], lines[-1], *random_lines(1, 4, words=40)])
    for context in ("", lines[0], lines[-1].rpartition(" ")[0], "zebra"):
        probabilities = [model.probability(word, context) for word in model.vocabulary]
        assert min(probabilities) > 0
        assert sum(probabilities) == pytest.approx(1, abs=1e-12)


@pytest.mark.parametrize("segment", ["line", "none"])
@pytest.mark.parametrize("order", [1, 2, 4])
def test_stupid_backoff_equals_the_textbook(train, segment, order):
    lines = random_lines(2, 150, words=12)
    with small_parts():
        _, model = train(lines, order=order, smoothing="stupid-backoff", segment=segment)
    marked = segment != "none"
    oracle = StupidBackoff(segments_of(lines, segment=segment), order, 0.4, marked)
    others = random_lines(3, 25, words=14)
    assert_scores_like(model, oracle, [*lines[:3], *others[:5]], ["</s>"] if marked else [])
    for prompt, tokens, *_ in model.generate(others, 1, temperature=0, max_tokens=6).rows():
        expected = prompt.split()
        while (
            len(expected) < len(prompt.split()) + 6 and (word := oracle.greedy(expected)) != "</s>"
        ):
            expected.append(word)
        assert prompt.split() + tokens == expected


@pytest.mark.parametrize("prune", [[0], [0, 1], [3]])
def test_a_limited_vocabulary_drops_the_ngrams_of_other_words(train, tmp_path, prune):
    lines, words = [*random_lines(4, 200), "w0 <unk>"], ["w0", "w2", "w3", "w29", "unseen"]
    listed = write_lines(tmp_path / "words.txt", words)
    with small_parts(1500, 300):
        _, model = train(lines, order=3, vocabulary=listed, prune=prune)
    oracle = KneserNey(segments_of(lines), 3, prune, only=words)
    assert set(model.vocabulary) == oracle.words
    assert_scores_like(model, oracle, [*lines[:8], "unseen w0"])


def test_train_unknown_makes_other_words_unknown_before_counting(train, tmp_path):
    lines = random_lines(4, 200)
    frequent = [word for word, _ in Counter(" ".join(lines).split()).most_common(4)]
    masked = [[w if w in frequent else "<unk>" for w in line.split()] for line in lines]
    assert_scores_like(
        train(lines, order=3, max_vocabulary=4, train_unknown=True)[1],
        KneserNey(masked, 3),
        lines[:5],
    )

    listed = write_lines(
        tmp_path / "words.txt", [f"{w.upper()}\tpronunciation" for w in [*frequent, "unseen"]]
    )
    _, model = train(lines, order=3, vocabulary=listed, tokenizer="words", train_unknown=True)
    assert_scores_like(model, KneserNey(masked, 3, listed=["unseen"]), [*lines[:5], "unseen w0"])


@pytest.mark.parametrize(
    "options",
    [
        {"holdout_by": "hash", "prune": [0, 1]},
        {"holdout_by": "tail"},
        {"holdout_by": "hash", "smoothing": "stupid-backoff"},
        {"holdout_by": "tail", "smoothing": "stupid-backoff", "segment": "none"},
        {"holdout_by": "hash", "smoothing": "stupid-backoff", "segment": "none"},
    ],
)
def test_rows_and_holdout_figures_do_not_depend_on_the_shards(train, tmp_path, options):
    lines = random_lines(5, 120, words=60)
    whole, _ = train(lines, holdout=0.3, **options)
    with small_parts(40):
        cut, _ = train(lines, holdout=0.3, out=tmp_path / "cut", **options)
    assert rows_by_table(cut) == rows_by_table(whole)
    assert cut.manifest.metrics == whole.manifest.metrics


def test_duplicates_never_straddle_a_hash_holdout(train):
    run, _ = train([f"only{n}" for n in range(200)] * 3, holdout=0.25)
    metrics = run.manifest.metrics
    assert metrics["oov"] * 2 == metrics["holdout_tokens"]
    assert 30 * 3 < metrics["oov"] < 70 * 3


def test_a_holdout_of_nothing_is_refused(train):
    with pytest.raises(InputError, match="sets aside none"):
        train(["owl"], holdout=1e-9)


BROWN = {"corpus": "brown", "tokenizer": "ascii", "holdout": 0.1, "holdout_by": "tail"}


def test_brown_equals_kenlm(build, mirror):
    metrics = build("ngram_model", **BROWN).manifest.metrics
    assert metrics["ngrams"] == [40_805, 409_186, 775_403, 893_604, 884_530]
    assert metrics["discounts"] == [
        pytest.approx(discounts, rel=5e-6)
        for discounts in [
            (0.570491, 1.06931, 1.49308),
            (0.780326, 1.11336, 1.43013),
            (0.896999, 1.23151, 1.43263),
            (0.961934, 1.43226, 1.56363),
            (0.981965, 1.52816, 1.78438),
        ]
    ]
    assert (metrics["holdout_tokens"], metrics["oov"]) == (92_883, 2_570)
    assert metrics["perplexity"] == pytest.approx(336.753, abs=1e-3)
    assert metrics["perplexity_without_oov"] == pytest.approx(266.235, abs=1e-3)


def test_brown_with_a_limited_vocabulary_equals_kenlm(build, mirror):
    """The figures are those of `lmplz -o 3 --limit_vocab_file` and `query`."""
    run = build("ngram_model", **BROWN, order=3, max_vocabulary=5000)
    metrics = run.manifest.metrics
    assert (metrics["ngrams"], metrics["oov"]) == ([5_003, 220_748, 474_900], 11_278)
    assert metrics["perplexity"] == pytest.approx(266.2865, abs=1e-3)
    texts = ["xq zzv wkk jjq vvx", "the committee said it would meet on monday"]
    gibberish, prose = charlm.load_model(run.path).score(texts)["perplexity"]
    assert gibberish > 20 * prose


def test_brown_equals_the_book(build, mirror, out):
    run = build("ngram_model", **BROWN, segment="none", smoothing="stupid-backoff", alpha=1)
    assert run.manifest.metrics["ngrams"] == [40_351, 402_143, 788_545, 934_776, 968_359]
    assert run.manifest.metrics["pseudo_perplexity"] == pytest.approx(295.37138, abs=1e-5)
    texts = {
        "i will build a": "wall to keep the people in and added so long",
        "the best place to": "live in 30 per cent to get happiness for yourself",
        "she was riding a": "horse and showing a dog are very similar your aids",
    }
    generated = charlm.load_model("brown", out=out).generate(
        [*texts], 1, temperature=0, max_tokens=10
    )
    assert generated["text"].to_list() == [f"{prompt} {rest}" for prompt, rest in texts.items()]


def test_shards_without_tokens_do_no_harm(train, build, tmp_path):
    lines = [*["?!"] * 300, *random_lines(6, 60), *["?!"] * 300]
    with small_parts():
        run, model = train(lines, tokenizer="ascii", holdout=0.2)
        scores = build("score_text", model="train", corpus=tmp_path / "train.txt").read("scores")
    assert 0 < run.manifest.metrics["holdout_tokens"] < scores["tokens"].sum()
    assert scores["perplexity"].equals(model.score(lines)["perplexity"])
