from collections import Counter
from unittest.mock import patch

import polars as pl

from charlm.sources import resolve
from charlm.tokens.options import CorpusOptions, Reading
from charlm.tokens.size import CorpusSize
from charlm.tokens.stored import Tokens
from tests.support import random_lines, rows_by_table, small_parts, write_lines, write_records

READING = Reading.of(CorpusOptions(), CorpusOptions().as_tokenizer())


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
    size = CorpusSize.surveyed(resolve(str(write_lines(tmp_path / "c.txt", lines))), READING)
    assert 150_005 < size.words < 165_000
    assert (size.tokens, size.longest_tokens) == (30_000 * 12, 10)


def test_a_survey_agrees_with_the_tokens_that_it_foresees(build, tmp_path):
    corpus = write_records(tmp_path / "c.jsonl", [{"text": "a b\nc d e"}, {"text": "a"}, {}])
    surveyed = CorpusSize.surveyed(resolve(str(corpus)), READING)
    known = CorpusSize.of(Tokens.of(build("tokenize_corpus", corpus=corpus)))
    for size in (surveyed, known):
        assert (size.files, size.words, size.tokens, size.longest_tokens) == (1, 5, 6 + 2 * 3, 5)
