import base64
import random
import re
from unittest.mock import patch

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from charlm.errors import InputError
from charlm.filtering.characters import counts_of
from charlm.filtering.repetition import repeats
from tests.report import dom
from tests.support import random_lines, rows_by_table, small_parts, write_lines, write_records

PROSE = (
    "The harbour was quiet when we came down to the boats, and nobody had thought to bring a lamp. "
    "My brother said that the tide would turn within the hour, so we sat on the wall and waited "
    "for the others, who had stopped at the house to look for their coats."
)


def reasons(run):
    return run.read("verdicts")["reason"].to_list()


@pytest.mark.parametrize("tokenizer", ["words", "ascii", "chars"])
def test_each_rule_drops_its_junk(mirror, build, tmp_path, tokenizer):
    rng = random.Random(0)
    documents = {
        PROSE: None,
        "Sign in to your account.": "short",
        " ".join(str(rng.randrange(999)) for _ in range(99)): "not_prose",
        f"{PROSE} {base64.b64encode(rng.randbytes(300)).decode()}": "not_prose",
        "\n".join(PROSE.split()): "not_prose",
        PROSE * 3: "repetition",
        " ".join(rng.sample(PROSE.split(), 50)): "word_order",
        PROSE[::-1]: "word_order" if tokenizer == "chars" else "unknown_words",
    }
    corpus = write_records(tmp_path / "c.jsonl", [{"text": t} for t in [*documents, PROSE, None]])
    build(
        "ngram_model", corpus="brown", tokenizer=tokenizer, order=7 if tokenizer == "chars" else 3
    )
    run = build("filter_text", model="brown", corpus=corpus)
    assert reasons(run) == [*documents.values(), "duplicate", "short"]
    assert run.read("kept").rows() == [(PROSE,)]
    assert (run.manifest.metrics["kept"], run.manifest.metrics["not_prose"]) == (1, 3)
    lenient = build("filter_text", model="brown", corpus=corpus, skip_rule=["duplicate"])
    assert lenient.manifest.metrics["kept"] == 2


@given(st.lists(st.text("ab é\n1=漢😀", max_size=9) | st.just("x" * 30), max_size=9).map("".join))
def test_characters_are_counted_as_plain_python_would(text):
    expected = [
        len(re.findall(r"\S", text)),
        sum(map(str.isalpha, text)),
        text.count("="),
        sum(map(len, re.findall(r"[^\s漢]{41,}", text))),
        sum(bool(line.strip()) for line in text.split("\n")),
    ]
    assert [own[1] for own in counts_of(pl.Series(["x" * 39, text, None]))] == expected


@given(st.lists(st.lists(st.integers(0, 2), max_size=30), max_size=4))
def test_repeats_are_counted_as_plain_python_would(documents):
    words = [[word for word in own if word] for own in documents]
    runs = [list(zip(own, own[1:], own[2:], own[3:], strict=False)) for own in words]
    ids = np.array([word for own in documents for word in own], np.int32)
    found = repeats(ids, np.array(list(map(len, documents)), np.int64), np.arange(3) > 0)
    assert found.tolist() == [len(own) - len(set(own)) for own in runs]


def test_the_first_of_equal_texts_is_kept_across_files_and_rounds(sieve, tmp_path):
    lines = random_lines(0, 300, words=3, longest=4)
    for n in range(3):
        write_lines(tmp_path / f"crawl/{n}.txt", lines[100 * n : 100 * n + 100])
    with small_parts(), patch("charlm.filtering.choosing.BYTES_PER_DIGEST", 10**8):
        run = sieve(tmp_path / "crawl", memory="8GB")
    assert run.read("kept")["text"].to_list() == list(dict.fromkeys(lines))


def test_best_keeps_a_share_of_what_passes(sieve, tmp_path):
    lines = random_lines(1, 200, words=40)
    with small_parts():
        verdicts = sieve(write_lines(tmp_path / "c.txt", lines), best=0.3).read("verdicts")
    passed = verdicts.filter(pl.col("reason").ne_missing("duplicate")).sort("perplexity", "doc")
    wanted = -(-3 * len(set(lines)) // 10)
    assert passed["reason"].to_list() == [None] * wanted + ["not_best"] * (len(passed) - wanted)


RECORDS = [
    {"text": "w0 w1", "stars": 5, "meta": {"lang": "en"}, "tokens": 1},
    {"text": "w2 w3 w4", "stars": 10, "meta": {"lang": "de"}, "tokens": 9},
    {"text": "w0 w1", "id": 3, "meta": {}},
]


@pytest.mark.parametrize(
    ("require", "expected"),
    [
        (["tokens > 3"], ["require", None, "require"]),
        (["stars > 6", "perplexity > 1"], ["require", None, "require"]),
        (["meta.lang = 'en' or id = 3"], [None, "require", "duplicate"]),
        (["meta_tokens < tokens"], [None, "require", "require"]),
        (["stars is null"], ["require", "require", None]),
        (["text like '%w3%' and source = 'c.jsonl' and row = 2"], ["require", None, "require"]),
    ],
)
def test_conditions_see_signals_and_fields(sieve, tmp_path, require, expected):
    with small_parts(30):
        assert (
            reasons(sieve(write_records(tmp_path / "c.jsonl", RECORDS), require=require))
            == expected
        )


def test_a_csv_cell_compares_as_a_number(sieve, tmp_path):
    corpus = write_lines(tmp_path / "c.csv", ["text,stars,zip", "w0,10,007", "w1,5,007", "w2,x,7"])
    run = sieve(corpus, require=["stars > 6 and zip = '007'"])
    assert run.read("kept").rows() == [("w0", "10", "007")]


@pytest.mark.parametrize(
    ("require", "message"),
    [
        ("perplexity <", "no SQL condition"),
        ("perplexty < 9", "perplexty.*perplexity.*stars"),
        ("perplexity", "neither true nor false"),
        ("perplexity < avg(perplexity)", "one document"),
    ],
)
def test_a_bad_condition_is_named(sieve, tmp_path, require, message):
    with pytest.raises(InputError, match=message):
        sieve(write_records(tmp_path / "c.jsonl", RECORDS), require=[require])


def test_what_overlaps_the_reference_is_dropped_and_shown(sieve, build, tmp_path):
    corpus = write_lines(tmp_path / "c.txt", [PROSE, "w0", "w0"])
    reference = write_lines(
        tmp_path / "r.txt", [PROSE[PROSE.index("My") : PROSE.index(" for the")].upper()]
    )
    run = sieve(corpus, reference=reference)
    assert reasons(run) == ["overlap", None, "duplicate"]
    assert run.read("verdicts")["overlap"].to_list() == [19, 0, 0]
    build("overlap", corpus=corpus, reference=reference)
    page = dom.page_of(build("report"))
    assert dom.rows(dom.panel(page, "filtered/c-small", "Dropped as duplicate")) == [
        ["c.txt", "3", "w0"]
    ]
    (shown,) = dom.rows(dom.panel(page, "overlaps/c-r", "Longest shared passages"))
    assert shown[-1].startswith("My brother said")


def test_new_files_and_new_conditions_score_nothing_again(sieve, tmp_path):
    for name in "acb":
        write_records(
            tmp_path / f"crawl/{name}.jsonl",
            [{"text": t, name: 1} for t in random_lines(name, 30, 3, 3)],
        )
        assert sieve(tmp_path / "crawl").manifest.metrics["scored_files"] == 1
    again = sieve(tmp_path / "crawl", best=0.5, require=["tokens > 2"])
    assert again.manifest.metrics["scored_files"] == 0
    afresh = sieve(tmp_path / "crawl", best=0.5, require=["tokens > 2"], force=True)
    assert rows_by_table(again) == rows_by_table(afresh)


def test_nothing_kept_is_an_empty_table(sieve, tmp_path):
    run = sieve(write_lines(tmp_path / "c.txt", ["w0"]), skip_rule=[], best=0.5)
    assert run.read("kept").is_empty()


@pytest.mark.parametrize(
    ("options", "message"),
    [({"order": 1}, "--skip-rule word_order"), ({"smoothing": "stupid-backoff"}, "probabilities")],
)
def test_a_model_that_cannot_judge_is_refused(build, tmp_path, options, message):
    corpus = write_lines(tmp_path / "c.txt", ["w0"])
    build("ngram_model", corpus=corpus, **options)
    with pytest.raises(InputError, match=message):
        build("filter_text", model="c", corpus=corpus)
