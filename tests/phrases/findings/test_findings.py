import csv
import math
import random
import statistics
from collections import Counter

import openpyxl
import pytest
from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder

from charlm.errors import InputError
from tests.report import dom
from tests.support import random_lines, small_parts, write_lines, write_records

TEXTS = {
    "en": "The state of the union is strong, and the world knows that we are at work for it.",
    "de": "Die Lage der Nation ist gut, und wir haben nicht vor, sie mit einem Krieg zu ändern.",
    "fr": "Le pays est dans une situation difficile, mais nous avons les moyens de la changer.",
    "es": "El país está en una situación difícil, pero tenemos los medios para que eso cambie.",
    "ru": "Страна находится в трудном положении, но у нас есть всё, что нужно, чтобы это изменить.",
    "zh": "我们的国家正在发展，但是他们还没有看到这个问题的重要性。",
}


@pytest.mark.parametrize("language", TEXTS)
def test_stop_words_follow_the_language(build, tmp_path, language):
    run = build("ngram_counts", corpus=write_lines(tmp_path / "c.txt", [TEXTS[language]]), order=1)
    assert run.manifest.metrics["stopwords"] == [language]


def test_stop_words_leave_the_table_when_asked_and_the_summary_always(build, tmp_path):
    options = {"corpus": write_lines(tmp_path / "c.txt", [TEXTS["en"]] * 2), "order": 4}
    whole = build("ngram_counts", **options)
    assert ("the", 6) in whole.read("ngrams_1").rows()
    assert [row["ngram"] for row in whole.manifest.preview if row["order"] == 4] == [
        "state of the union"
    ]
    sifted = build("ngram_counts", stopwords="auto", **options)
    assert sifted.read("ngrams_2").rows() == [("world", "knows", 2)]
    own = build("ngram_counts", stopwords=write_lines(tmp_path / "s.txt", ["Union "]), **options)
    assert set(own.read("ngrams_1")["w1"]) & {"the", "union", ","} == {"the"}
    assert (
        build("ngram_counts", stopwords="none", top=1, **options).manifest.preview[0]["phrase"]
        == "the"
    )
    with pytest.raises(InputError, match="one of af, "):
        build("ngram_counts", stopwords="english", **options)


@pytest.fixture
def dated(tmp_path):
    """Twelve years of twenty documents. `rise` rises, `fall` falls, and `spam` is in just one."""
    rng, records = random.Random(0), []
    for n, line in enumerate(random_lines(0, 240, 200, 90)):
        year = n % 12
        words = ["rise"] * (rng.random() < year / 14) + ["fall"] * (rng.random() > year / 12)
        words += ["spam"] * 500 * (n == 11)
        records.append({"year": 995 + year, "text": " ".join([line, *words])})
    records += [{"text": "rise undated"}, {"year": 999, "text": ""}]
    return write_records(tmp_path / "dated.jsonl", records), records


def test_a_trend_ranks_first_and_one_long_document_does_not(build, dated):
    corpus, records = dated
    with small_parts(3000, 500):
        run = build("trends", corpus=corpus, by="year", phrase=["w150", "absent"])
    rows = run.read("trends").sort("score")
    assert (rows["w1"][0], rows["w1"][-1]) == ("fall", "rise")
    texts = [(r["year"], r["text"].split()) for r in records[:240]]
    totals = Counter()
    for year, words in texts:
        totals[year] += len(words)
    for word, count, documents, score, peak in rows.rows():
        roots = [math.sqrt(words.count(word) / len(words)) for _, words in texts]
        assert score == pytest.approx(
            statistics.correlation([y for y, _ in texts], roots) * math.sqrt(239)
        )
        counts = {y: sum(words.count(word) for year, words in texts if year == y) for y in totals}
        assert (count, documents) == (sum(counts.values()), sum(map(bool, roots)))
        assert peak == str(max(counts, key=lambda year: counts[year] / totals[year]))
        if word == "rise":
            expected = [
                (word, str(y), n, pytest.approx(n / totals[y] * 1e6)) for y, n in counts.items()
            ]
            assert run.read("series").filter(w1=word).rows() == expected
    assert abs(rows.filter(w1="spam")["score"][0]) < 2
    assert run.read("series").filter(w1="absent")["count"].to_list() == [0] * 12
    rising = dom.rows(dom.panel(dom.page_of(build("report")), "trends/dated", "Rising"))
    assert (rising[0][0], "rise" in rising[0][-1]) == ("rise", True)


def test_phrases_of_any_length_are_followed_and_shown(build, tmp_path):
    texts = ["owls hunt mice", "owls hunt voles and owls hunt", "mice run"]
    corpus = write_records(tmp_path / "c.jsonl", [{"n": n, "text": t} for n, t in enumerate(texts)])
    asked = ["Owls hunt", "voles", "no such one"]
    run = build("trends", corpus=corpus, by="n", phrase=asked, min_count=1, top=1)
    series = run.read("series")
    assert series.filter(w1="owls", w2="hunt")["count"].to_list() == [1, 2, 0]
    assert series.filter(w1="voles")["w2", "w3", "count"].rows() == [
        (None, None, count) for count in (0, 1, 0)
    ]
    shown = [(row["phrase"], row["count"], row["documents"]) for row in run.manifest.preview]
    assert {("owls hunt", 3, None), ("voles", 1, 1), ("no such one", 0, None)} < set(shown)
    rows = dom.rows(dom.panel(dom.page_of(build("report")), "trends/c", "Asked for"))
    assert [(row[0], row[-1]) for row in rows] == [
        ("owls hunt", "3"),
        ("voles", "1"),
        (asked[2], "0"),
    ]


def test_groups_have_totals_and_rates(build, dated):
    corpus, records = dated
    run = build(
        "ngram_counts",
        corpus=corpus,
        by="year",
        where=["year>=1000", "year!=1003"],
        order=2,
        min_count=9,
    )
    texts = [r["text"] for r in records[:240] if r["year"] == 1000]
    groups = run.read("groups")
    assert groups["group"].to_list() == ["1000", "1001", "1002", "1004", "1005", "1006"]
    assert groups.row(0) == ("1000", 20, len(" ".join(texts).split()))
    rows = run.read("ngrams_2").join(groups, "group")
    assert rows["per_million"].to_list() == pytest.approx(
        (rows["count"] / rows["tokens"] * 1e6).to_list()
    )


def test_one_speech_is_not_taken_for_a_habit(build, tmp_path):
    texts = [("a", "budget " * 50), *[("a", "owls rain")] * 3, *[("b", "mice rain " * 9)] * 3]
    corpus = write_records(tmp_path / "c.jsonl", [{"party": p, "text": t} for p, t in texts])
    run = build("keyness", corpus=corpus, by="party")
    rows = run.read("keyness").filter(group="a")
    assert dict(rows["w1", "documents"].rows()) == {"budget": 1, "mice": 0, "owls": 3, "rain": 3}
    assert [row["phrase"] for row in run.manifest.preview if row["group"] == "a"] == ["owls"]
    strict = build("keyness", corpus=corpus, by="party", min_documents=2).read("keyness")
    assert "budget" not in strict["w1"]


@pytest.mark.parametrize("window", [1, 3])
def test_windowed_pairs_are_scored_as_nltk_scores_them(build, tmp_path, window):
    words = " ".join(random_lines(0, 300, 12)).split()
    rows = build(
        "collocations",
        corpus=write_lines(tmp_path / "c.txt", [" ".join(words)]),
        window=window,
        min_count=1,
    ).read("collocations")
    finder = BigramCollocationFinder.from_words(words, window + 1)
    for column, measure in (
        ("pmi", BigramAssocMeasures.pmi),
        ("log_likelihood", BigramAssocMeasures.likelihood_ratio),
    ):
        ours = {(a, b): score for a, b, score in rows["w1", "w2", column].rows()}
        assert ours == pytest.approx(dict(finder.score_ngrams(measure)), abs=1e-6)


@pytest.mark.parametrize("word", [[], ["W1"]])
def test_pairs_in_a_window_and_a_group_equal_a_plain_count(build, dated, word):
    corpus, records = dated
    with small_parts(3000, 2000):
        run = build("collocations", corpus=corpus, word=word, window=2, by="year", min_count=1)
    pairs, words = Counter(), Counter()
    for record in records:
        group, own = record.get("year") and str(record["year"]), record["text"].split()
        words.update((w, group) for w in [*own, *[None] * len(own)])
        steps = (-2, -1, 1, 2) if word else (1, 2)
        near = ((a, at + n) for at, a in enumerate(own) for n in steps if not word or a == "w1")
        pairs.update((a, own[at], group) for a, at in near if 0 <= at < len(own))
    rows = run.read("collocations")
    assert {row[:3]: row[3] for row in rows.rows()} == pairs
    for a, b, group, count, pmi, *_ in rows.rows()[::50]:
        expected = words[a, group] * words[b, group] / words[None, group] * (4 if word else 2)
        assert pmi == pytest.approx(math.log2(count / expected))


def test_exported_phrases_stay_text(build, tmp_path):
    corpus = write_lines(tmp_path / "c.txt", ["=1+1 =1+1 =1+1 @x @x 東京"])
    for suffix in ("csv", "xlsx", "txt"):
        build(
            "ngram_counts",
            corpus=corpus,
            tokenizer="whitespace",
            order=1,
            export=tmp_path / f"top.{suffix}",
        )
    content = (tmp_path / "top.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbforder,phrase,count\r\n")
    assert [row[1] for row in csv.reader(content.decode().splitlines()[1:])] == [
        "'=1+1",
        "'@x",
        "東京",
    ]
    cells = openpyxl.load_workbook(tmp_path / "top.xlsx").active["B"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        ("=1+1", "s"),
        ("@x", "s"),
        ("東京", "s"),
    ]
    assert (tmp_path / "top.txt").read_text("utf-8") == "=1+1\n@x\n東京\n"


def test_a_report_to_send_has_findings_first_recent_years_and_no_paths(build, tmp_path):
    records = [
        {"year": 1900 + n, "text": f"Owls hunt. So topic{n} topic{n} came up." + " a" * (99 - n)}
        for n in range(99)
    ]
    corpus = write_records(tmp_path / "c.jsonl", records)
    build("ngram_counts", corpus=corpus, by="year", order=1)
    build("ngram_model", corpus=corpus, meta=["year"], holdout=0.2, tune=corpus)
    report = build("report")
    page = dom.page_of(report)
    assert [card.get("id") for card in page.iter("article")][:2] == ["counts/c", "glance"]
    group, phrases, example = dom.rows(dom.panel(page, "counts/c", "The commonest in each group"))[
        -1
    ]
    assert (group, phrases[0], example) == ("1998", "topic98", "so topic98 topic98 came up.")
    assert str(tmp_path.parent) not in (report.path / "index.html").read_text("utf-8")
    page = dom.page_of(build("report", title="Owls <b>", only=["counts/c"]))
    assert (page.findtext(".//h1"), len(page.findall(".//section/article"))) == ("Owls <b>", 1)
    with pytest.raises(InputError, match="There are: counts/c"):
        build("report", only=["counts/d"])


@pytest.mark.parametrize(
    ("where", "rows"),
    [("day>=2024-02", [2, 3]), ("day<=2024", [1, 2]), ("n > 9", [2]), ("n<9.5", [1])],
)
def test_where_compares_numbers_and_dates(build, tmp_path, where, rows):
    days = [("2024-01-31", 9), ("2024-02-01T10:00", 10), ("2025-01-01", None)]
    corpus = write_records(tmp_path / "c.jsonl", [{"day": d, "n": n, "text": "a"} for d, n in days])
    assert (
        build("tokenize_corpus", corpus=corpus, where=[where]).read("documents")["row"].to_list()
        == rows
    )
    with pytest.raises(InputError, match="compares numbers, or dates"):
        build("tokenize_corpus", corpus=corpus, where=["day>March"])


def test_a_word_without_company_gives_an_empty_table(build, tmp_path):
    corpus = write_lines(tmp_path / "c.txt", ["owls", "mice run"])
    assert build("collocations", corpus=corpus, word=["owls"]).read("collocations").is_empty()
