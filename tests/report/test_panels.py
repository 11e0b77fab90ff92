import json
import shlex
from collections import Counter
from unittest.mock import patch

import numpy as np
import pytest

from charlm.report import charts
from tests.report import dom


def test_top_phrases_are_the_commonest_without_punctuation(build, feed):
    rng = np.random.default_rng(0)
    words = [",", ".", *(f"w{n}" for n in range(60))]
    lines = [[words[min(n, 62) - 1] for n in rng.zipf(1.4, 12)] for _ in range(400)]
    build("ngram_counts", corpus=feed(*map(" ".join, lines)), order=3, unwrap="no")
    page = dom.page_of(build("report"))
    places = [
        ("tokens/feed", "Commonest words"),
        *(("counts/feed", f"Phrases of {n}") for n in (2, 3)),
    ]
    for order, place in enumerate(places, start=1):
        ngrams = (" ".join(line[at : at + order]) for line in lines for at in range(13 - order))
        expected = Counter(ngram for ngram in ngrams if "," not in ngram and "." not in ngram)
        shown = dom.rows(dom.panel(page, *place))
        assert [row[1] for row in shown] == [
            f"{n:,}" for _, n in expected.most_common(10 if order == 1 else 8)
        ]
        assert all(f"{expected[phrase]:,}" == count for phrase, count, *_ in shown)
        assert all(row[0] in row[2] for row in shown if order > 1)
    assert dom.figures(page, "tokens/feed")["tokens"] == "4,800"


def test_groups_have_a_row_each(build, tmp_path):
    documents = [("cats", "purr purr nap !"), ("dogs", "bark bark nap !"), (None, "hum")]
    corpus = tmp_path / "pets.jsonl"
    corpus.write_text("\n".join(json.dumps({"kind": k, "text": text}) for k, text in documents))
    build("ngram_counts", corpus=corpus, by="kind", order=1)
    build("keyness", corpus=corpus, by="kind")
    page = dom.page_of(build("report"))
    expected = [
        ["(no value)", ["hum"], "hum"],
        ["cats", ["purr", "nap"], "purr purr nap!"],
        ["dogs", ["bark", "nap"], "bark bark nap!"],
    ]
    assert dom.rows(dom.panel(page, "counts/pets", "The commonest in each group")) == expected
    cats = dom.rows(dom.panel(page, "keyness/pets", "Key phrases: cats"))
    assert [row[:3] for row in cats] == [["purr", "2", "1"], ["nap", "1", "1"]]
    with patch("charlm.report.panels.phrases.FEW_GROUPS", 2):
        page = dom.page_of(build("report", force=True))
    assert dom.rows(dom.panel(page, "keyness/pets", "What sets each group apart")) == expected


def test_keyness_against_a_reference_shows_both_directions(build, feed, tmp_path):
    (tmp_path / "other.txt").write_text("rain rain rain sun")
    build("keyness", corpus=feed("sun sun sun rain"), reference=tmp_path / "other.txt")
    page = dom.page_of(build("report"))
    for way, expected in (("More", ["sun", "3", "1"]), ("Less", ["rain", "1", "3"])):
        shown = dom.panel(page, "keyness/feed-other", f"{way} frequent than in the reference")
        assert [row[:3] for row in dom.rows(shown)] == [expected]


def test_the_command_that_the_page_names_adds_collocations(
    build, command, feed, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    build("ngram_counts", corpus=feed(*["Hong Kong"] * 5, "a b c"), keep_case=True, order=2)
    (hint,) = dom.page_of(build("report")).findall(".//code[@class='command']")
    command(*shlex.split(hint.text)[1:])
    page = dom.page_of(build("report"))
    assert page.find(".//code[@class='command']") is None
    (pair,) = dom.rows(dom.panel(page, "collocations/feed", "Most exclusive"))
    assert pair == ["Hong Kong", "5", "14.00", "Hong Kong"]


@pytest.mark.parametrize(
    ("smoothing", "with_text", "ends"),
    [
        ("kneser-ney", True, [["a b c"], ["x y z"]]),
        ("stupid-backoff", False, [["new.jsonl", "2", "usual"], ["new.jsonl", "1", "odd"]]),
    ],
)
def test_scores_show_both_ends(build, feed, tmp_path, smoothing, with_text, ends):
    documents = {"odd": "x y z", "usual": "a b c", "mixed": "a c b", "blank": " "}
    corpus = tmp_path / "new.jsonl"
    corpus.write_text("\n".join(json.dumps({"id": k, "text": v}) for k, v in documents.items()))
    build("ngram_model", corpus=feed("a b c", "a b c", "a b d"), order=2, smoothing=smoothing)
    build("score_text", model="feed", corpus=corpus, with_text=with_text)
    page = dom.page_of(build("report"))
    for title, expected in zip(("Most predictable", "Most surprising"), ends, strict=True):
        shown = dom.rows(dom.panel(page, "scores/new-feed", title))
        assert (len(shown), shown[0][:-2]) == (3, expected)


def test_a_model_shows_its_discounts_and_samples(build, feed):
    model = build("ngram_model", corpus=feed("a b c", "a b c", "a b d"), order=2, arpa=True)
    build("ngram_model", from_arpa=model.path / "model.arpa", dataset="imported")
    texts = build("generate_text", model="feed", count=3, seed=0)
    page = dom.page_of(build("report"))
    shown = [row[2:] for row in dom.rows(dom.panel(page, "model/feed", "Orders"))]
    assert np.allclose(np.array(shown, float), model.manifest.metrics["discounts"], atol=1e-3)
    assert dom.rows(dom.panel(page, "model/imported", "Orders")) == [["1", "7"], ["2", "6"]]
    samples = dom.rows(dom.card(page, "texts/feed").find("div[@class='grid']"))
    assert [sample for (sample,) in samples] == texts.read("texts")["text"].to_list()


def test_tables_without_rows_and_a_corpus_without_words(build, feed):
    corpus = feed("!", "?")
    build("ngram_counts", corpus=corpus, order=2)
    build("ngram_counts", corpus=corpus, order=2, by="source", min_count=9, dataset="grouped")
    build("collocations", corpus=corpus)
    page = dom.page_of(build("report"))
    assert dom.panel(page, "counts/feed", "Phrases of 2").findtext("p") == "No phrase qualifies."
    assert "No phrase qualifies." in dom.text(dom.card(page, "collocations/feed"))
    assert "No phrase qualifies." in dom.text(dom.card(page, "counts/grouped"))


def test_a_label_in_a_chart_stays_text():
    labels = {0: r"$x$ \alpha", 1: "<script>a</script>"}
    chart = dom.parse(charts.trend([1, 2], 1, labels))
    assert set(labels.values()) <= {label.text for label in chart.iter("text")}
