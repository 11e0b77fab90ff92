"""How budgets steer the work. What they do to real memory is in `benchmarks/budgets.py`."""

import re
from unittest.mock import patch

import polars as pl
import pytest

from charlm.errors import InputError
from tests.support import random_lines, write_lines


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
        patch("charlm.lm.model.stored.BYTES_PER_WORD", 1_000_000),
    ):
        with pytest.raises(InputError, match="Give --memory") as refusal:
            build(flow, corpus=corpus, memory="400MB", **options)
        budget = re.search(r"--memory (\d+MB)", str(refusal.value))[1]
        assert build(flow, corpus=corpus, memory=budget, **options).is_whole()
