"""How budgets steer the work. What they do to real memory is in `benchmarks/budgets.py`."""

import re
from collections import Counter
from unittest.mock import patch

import polars as pl
import pytest

from charlm.errors import InputError
from charlm.runtime import memory
from charlm.sources import resolve
from charlm.tokens.options import CorpusOptions
from charlm.tokens.size import CorpusSize
from tests.support import random_lines, rows_by_table, small_parts, write_lines, write_records


@pytest.mark.parametrize(
    ("membership", "limited"),
    [
        ("0::/slurm/job/step", "slurm/memory.max"),
        ("4:memory:/a/b", "memory/a/memory.limit_in_bytes"),
    ],
)
def test_a_parent_control_group_sets_the_default(tmp_path, monkeypatch, membership, limited):
    monkeypatch.setattr(memory, "OWN_CONTROL_GROUPS", write_lines(tmp_path / "own", [membership]))
    monkeypatch.setattr(memory, "CONTROL_GROUPS", tmp_path)
    write_lines(tmp_path / "slurm/job/step/memory.max", ["max"])
    write_lines(tmp_path / limited, [1_000_000_000])
    assert memory.default_budget() == 500_000_000


def test_many_short_lines_are_no_long_document(build, tmp_path):
    corpus = write_lines(tmp_path / "c" / ("long" * 50) / "digits.txt", ["7"] * 300_000)
    run = build("tokenize_corpus", corpus=corpus.parents[1], memory="400MB")
    assert run.read("documents")["row"].to_list() == list(range(1, 300_001))


def test_a_parquet_file_may_repeat_a_value_without_limit(build, tmp_path, monkeypatch):
    monkeypatch.setattr("charlm.sources.limits.EXPANDED_BYTES", 1 << 20)
    pl.select(text=pl.repeat("owl " * 2500, 500)).write_parquet(tmp_path / "c.parquet")
    assert (
        build("tokenize_corpus", corpus=tmp_path / "c.parquet").manifest.metrics["tokens"]
        == 1_250_000
    )


def test_carried_columns_keep_shards_apart(build, tmp_path):
    corpus = write_records(tmp_path / "c.jsonl", [{"text": "owl", "html": "x" * 10_000}] * 4000)
    run = build("tokenize_corpus", corpus=corpus, meta=["html"], memory="400MB")
    assert max(pl.read_parquet(file).height for file in run.files("documents")) < 2000


def test_a_vocabulary_is_merged_span_by_span(build, tmp_path):
    lines = [*random_lines(0, 400, words=2000), "é 日 \U0001f989"]
    corpus = write_lines(tmp_path / "c.txt", lines)
    whole = build("ngram_counts", corpus=corpus, order=2, out=tmp_path / "whole")
    with small_parts(600, 1000), patch("charlm.tokens.vocabulary.MERGING_BYTES_PER_WORD", 500_000):
        tokens = build("tokenize_corpus", corpus=corpus, memory="400MB")
    assert len(tokens.files("vocabulary")) > 2
    assert tokens.read("vocabulary").rows() == sorted(Counter(" ".join(lines).split()).items())
    assert rows_by_table(build("ngram_counts", corpus=corpus, order=2)) == rows_by_table(whole)


def test_a_survey_overestimates_a_little(tmp_path):
    lines = [" ".join(f"w{n + k}" for k in range(10)) for n in range(0, 150_000, 5)]
    size = CorpusSize.surveyed(
        resolve(str(write_lines(tmp_path / "c.txt", lines))), CorpusOptions(unwrap="no").reading()
    )
    assert 150_005 < size.words < 165_000
    assert (size.tokens, size.longest_tokens) == (30_000 * 12, 10)


@pytest.mark.parametrize(
    ("flow", "options"),
    [
        ("ngram_counts", {"document_frequency": True}),
        ("ngram_model", {"holdout": 0.2, "arpa": True}),
        ("generate_text", {}),
        ("keyness", {"reference": "python-docs"}),
        ("collocations", {}),
    ],
)
@pytest.mark.parametrize("bytes_per_file", [1, 10**9])
def test_the_budget_that_a_refusal_names_works(build, tmp_path, flow, options, bytes_per_file):
    corpus = write_lines(tmp_path / "c.txt", random_lines(0, 500, words=2000))
    with (
        patch("charlm.tokens.pieces.BYTES_PER_FILE", bytes_per_file),
        patch("charlm.tokens.size.BYTES_PER_FILE", bytes_per_file),
        patch("charlm.tokens.stored.BYTES_PER_WORD", 2_000_000),
        patch("charlm.lm.model.stored.BYTES_PER_NGRAM", 1_000_000),
    ):
        with pytest.raises(InputError, match="Give --memory") as refusal:
            build(flow, corpus=corpus, memory="400MB", **options)
        budget = re.search(r"--memory (\d+MB)", str(refusal.value))[1]
        assert build(flow, corpus=corpus, memory=budget, **options).is_whole()
