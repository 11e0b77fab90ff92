from math import log, log2

import pytest
from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder

from charlm.errors import InputError
from tests.oracle import ngrams_of, segments_of
from tests.support import random_lines, small_parts, write_lines, write_records


def test_collocations_equal_nltk(build, tmp_path):
    lines = [line.replace("w3 ", ", ") for line in random_lines(0, 600, words=25)]
    with small_parts(3000, 100):
        run = build("collocations", corpus=write_lines(tmp_path / "c.txt", lines), unwrap="no")
    finder = BigramCollocationFinder.from_documents(segments_of(lines))
    finder.apply_freq_filter(5)
    finder.apply_word_filter(lambda word: word == ",")
    measures = BigramAssocMeasures
    rows = run.read("collocations").rows()
    assert [row[:3] for row in rows] == sorted((*pair, n) for pair, n in finder.ngram_fd.items())
    for w1, w2, _, *scores in rows:
        pmi, g2, dice = (
            finder.score_ngram(m, w1, w2)
            for m in (measures.pmi, measures.likelihood_ratio, measures.dice)
        )
        assert scores == pytest.approx([pmi, g2, 14 + log2(dice)], abs=1e-8)


def test_collocations_of_one_repeated_word_are_finite(build, tmp_path):
    run = build("collocations", corpus=write_lines(tmp_path / "c.txt", ["a " * 9]))
    assert run.read("collocations")["log_likelihood"].is_finite().to_list() == [True]


def test_keyness_against_a_reference_by_hand(build, tmp_path):
    corpus = write_lines(tmp_path / "owls.txt", ["owl owl owl mouse barn ."])
    reference = write_lines(tmp_path / "mice.txt", ["owl" + " mouse" * 8 + " cheese" * 3])
    run = build("keyness", corpus=corpus, reference=reference)
    # 6 tokens against 12, so a third of each word is expected in the corpus.
    assert run.manifest.dataset == "owls-mice"
    assert run.read("keyness").drop("documents").rows() == [
        ("barn", 1, 0, pytest.approx(2 * log(3)), pytest.approx(2)),
        ("cheese", 0, 3, pytest.approx(6 * log(3 / 2)), pytest.approx(log2(1 / 3))),
        ("mouse", 1, 8, pytest.approx(2 * (log(1 / 3) + 8 * log(8 / 6))), pytest.approx(-2)),
        ("owl", 3, 1, pytest.approx(2 * (3 * log(9 / 4) + log(3 / 8))), pytest.approx(log2(6))),
    ]


@pytest.mark.parametrize("order", [1, 2])
def test_each_group_against_the_rest(build, tmp_path, order):
    lines = random_lines(1, 150, words=8)
    corpus = write_records(
        tmp_path / "c.jsonl", ({"text": t, "year": n % 3} for n, t in enumerate(lines))
    )
    with small_parts(800, 30):
        rows = (
            build("keyness", corpus=corpus, by="year", order=order, min_count=2)
            .read("keyness")
            .drop("documents")
            .rows()
        )
    everything, expected = ngrams_of(segments_of(lines), order), {}
    for year in range(3):
        own = ngrams_of(segments_of(lines[year::3]), order)
        rest = everything - own
        for gram in (gram for gram, count in own.items() if count >= 2):
            ratio = log2(own[gram] / own.total() * rest.total() / (rest[gram] or 0.5))
            expected[str(year), *gram] = (own[gram], rest[gram], pytest.approx(ratio))
    assert {row[:-4]: (row[-4], row[-3], row[-1]) for row in rows} == expected


def test_keyness_needs_something_to_compare_with(build, tmp_path):
    corpus = write_lines(tmp_path / "c.txt", ["owl"])
    with pytest.raises(InputError, match="either --reference"):
        build("keyness", corpus=corpus)
    with pytest.raises(InputError, match="two groups"):
        build("keyness", corpus=corpus, by="source")


def test_a_phrase_that_vanished_has_a_row(build, tmp_path):
    after = write_lines(tmp_path / "after.txt", ["owl"] * 240 + ["bat"] * 2)
    before = write_lines(tmp_path / "before.txt", ["owl", "vole", "bat"] * 240 + ["mole"])
    rows = build("keyness", corpus=after, reference=before, min_count=5).read("keyness")
    assert rows[:, :3].rows() == [("bat", 2, 240), ("owl", 240, 240), ("vole", 0, 240)]


def test_a_group_has_a_row_for_what_it_tellingly_lacks(build, tmp_path):
    texts = {"x": "owl " * 30 + "bat", "y": "vole " * 31, "z": "owl"}
    corpus = write_records(tmp_path / "c.jsonl", ({"text": t, "g": g} for g, t in texts.items()))
    rows = build("keyness", corpus=corpus, by="g").read("keyness").filter(count=0)
    assert rows.select("group", "w1", "reference_count").rows() == [
        ("y", "owl", 31),
        ("x", "vole", 31),
    ]
    assert rows["log_ratio"].to_list() == pytest.approx([log2(0.5 / 31 * 32 / 31)] * 2)
