from collections import Counter

import duckdb
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import charlm
from charlm.errors import InputError
from tests.oracle import count_rows, ngrams_of, segments_of
from tests.support import build_flow, random_lines, small_parts, write_lines, write_records

PARTS = ["a", "b", "a b", "B", "é", "z", "日", " ", " ", " ", "\n", "! ", "<unk>"]
documents = st.lists(st.lists(st.sampled_from(PARTS), max_size=30).map("".join), max_size=12)
tokenizers = st.sampled_from(["words", "ascii", "whitespace", "chars"])
modes = st.sampled_from(["line", "sentence", "document", "none"])


@settings(max_examples=150)
@given(documents, tokenizers, modes, st.integers(1, 12), st.integers(1, 2))
def test_counts_in_memory_equal_a_plain_count(texts, tokenizer, segment, order, min_count):
    found = charlm.count_ngrams(
        texts, order, tokenizer=tokenizer, segment=segment, min_count=min_count
    )
    segments = segments_of(texts, tokenizer, segment)
    assert {n: table.rows() for n, table in found.items()} == {
        n: count_rows(segments, n, min_count) for n in range(1, order + 1)
    }


@settings(max_examples=40)
@given(documents, tokenizers, modes, st.integers(1, 12), st.integers(20, 300), st.integers(1, 60))
def test_any_split_into_shards_and_ranges(
    tmp_path_factory, texts, tokenizer, segment, order, shard, rows
):
    folder, texts = tmp_path_factory.mktemp("split"), [*texts, "a"]
    corpus = write_records(folder / "c.jsonl", ({"text": text} for text in texts))
    with small_parts(shard, rows):
        run = build_flow(
            "ngram_counts",
            corpus=corpus,
            out=folder / "out",
            order=order,
            tokenizer=tokenizer,
            segment=segment,
        )
    segments = segments_of(texts, tokenizer, segment)
    for n in range(1, order + 1):
        assert run.read(f"ngrams_{n}").rows() == count_rows(segments, n)


@pytest.mark.parametrize("order", [7, 8, 12])
def test_a_vocabulary_that_overflows_one_key(build, tmp_path, order):
    lines = [" ".join(f"u{n}" for n in range(70_000)), *random_lines(1, 600, words=4, longest=30)]
    with small_parts(5_000, 20_000):
        run = build(
            "ngram_counts",
            corpus=write_lines(tmp_path / "c.txt", lines),
            order=order,
            unwrap="no",
            document_frequency=True,
        )
    for n in (1, order - 1, order):
        assert run.read(f"ngrams_{n}").drop("documents").rows() == count_rows(segments_of(lines), n)
    holding = Counter(gram for line in lines for gram in ngrams_of([line.split()], order))
    assert {row[:-2]: row[-1] for row in run.read(f"ngrams_{order}").rows()} == holding


def test_brown(build, mirror):
    run = build("ngram_counts", corpus="brown", tokenizer="ascii")
    expected = [
        (42_433, 1_089_471, "the", 70_003),
        (425_443, 1_032_252, "of the", 9_742),
        (788_402, 975_641, "one of the", 404),
        (878_274, 920_023, "u . s .", 235),
        (854_866, 865_650, "the u . s .", 128),
    ]
    for order, figures in enumerate(expected, start=1):
        table = run.read(f"ngrams_{order}")
        *words, count = table.top_k(1, by="count").row(0)
        assert (table.height, table["count"].sum(), " ".join(words), count) == figures
    assert run.manifest.metrics["documents"] == 500


def test_a_million_words_on_one_line_under_the_smallest_budget(build, tmp_path):
    corpus = write_lines(tmp_path / "c.txt", ["a b " * 500_000])
    run = build("ngram_counts", corpus=corpus, order=3, memory="400MB")
    assert run.read("ngrams_1").rows() == [("a", 500_000), ("b", 500_000)]
    assert run.read("ngrams_3").rows() == [("a", "b", "a", 499_999), ("b", "a", "b", 499_999)]


@pytest.mark.parametrize("segment", ["line", "none"])
def test_groups_and_document_frequency(build, tmp_path, segment):
    lines = random_lines(2, 240, words=6)
    records = [
        {"text": "\n".join(lines[n : n + 3]), "topic": [None, "x", "é", "b"][n % 4]}
        for n in range(0, 240, 3)
    ]
    corpus = write_records(tmp_path / "c.jsonl", records)
    with small_parts(600, 60):
        run = build(
            "ngram_counts",
            corpus=corpus,
            order=3,
            by="topic",
            document_frequency=True,
            segment=segment,
        )
    stream = [(word, doc) for doc, record in enumerate(records) for word in record["text"].split()]
    per_line = [
        [(w, doc) for w in line.split()]
        for doc, r in enumerate(records)
        for line in r["text"].split("\n")
    ]
    for order in (1, 2, 3):
        found = {}
        for gram, count in ngrams_of([stream] if segment == "none" else per_line, order).items():
            words, docs = zip(*gram, strict=True)
            found.setdefault((*words, records[docs[0]]["topic"]), []).extend([docs[0]] * count)
        keys = sorted(found, key=lambda key: [(part or "").encode() for part in key])
        assert run.read(f"ngrams_{order}").drop("per_million").rows() == [
            (*k, len(found[k]), len(set(found[k]))) for k in keys
        ]


def test_groups_by_folder_source_and_date(build, tmp_path):
    dates = ["2025-12-31T23:30:00-01:00", "2026-01-01 00:30+0100", "2026-03-05", None]
    write_records(tmp_path / "c/a/x.jsonl", ({"text": "owl", "at": at} for at in dates))
    write_records(tmp_path / "c/y.jsonl", [{"text": "owl", "at": "2026/3/5"}])

    def groups(by):
        return dict(
            build("ngram_counts", corpus=tmp_path / "c", order=1, by=by)
            .read("ngrams_1")
            .select("group", "count")
            .rows()
        )

    assert groups("folder") == {".": 1, "a": 4}
    assert groups("source") == {"a/x.jsonl": 4, "y.jsonl": 1}
    assert groups("at:year") == {None: 1, "2025": 1, "2026": 3}
    assert groups("at:day") == {None: 1, "2025-12-31": 1, "2026-01-01": 1, "2026-03-05": 2}
    write_records(tmp_path / "c/y.jsonl", [{"text": "owl", "at": "last May"}])
    with pytest.raises(InputError, match=r"y\.jsonl, row 1.*last May"):
        groups("at:month")


def test_other_tools_read_every_table_through_a_glob(build, tmp_path, out):
    corpus = write_records(
        tmp_path / "c.jsonl", ({"id": "007", "text": t} for t in random_lines(3, 50, longest=4))
    )
    with small_parts():
        counts = build("ngram_counts", corpus=corpus, order=5)
    assert counts.manifest.tables["ngrams_5"]["rows"] == 0
    folders = [folder for folder in out.glob("*/c/current/*") if any(folder.glob("*.parquet"))]
    assert len(folders) == 8
    for folder in folders:
        expected = pl.read_parquet(folder / "*.parquet")
        assert set(expected.dtypes) <= {pl.String, pl.Int64, pl.List(pl.String)}
        files = sorted(folder.glob("*.parquet"))
        assert duckdb.sql(f"from '{folder}/*.parquet'").fetchall() == expected.rows()
        assert pq.read_table(files).to_pylist() == expected.to_dicts()
        assert pd.read_parquet(folder).shape == expected.shape
