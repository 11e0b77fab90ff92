"""Pairs of words too frequent for one range give the rows that one range would."""

import random
from unittest.mock import patch

import pytest

from tests.support import rows_by_table, small_parts, write_records


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    rng = random.Random(0)

    def line():
        words = rng.choices(["the", "of", *"abcdefgh"], [24, 4, *[1] * 8], k=rng.randint(1, 9))
        return " ".join(words)

    records = [{"text": f"{line()}\n{line()}", "topic": rng.choice("xyz")} for _ in range(70)]
    return write_records(tmp_path_factory.mktemp("skewed") / "c.jsonl", records)


@pytest.mark.parametrize("order", [1, 2, 3, 5])
@pytest.mark.parametrize(
    ("flow", "options"),
    [
        ("ngram_counts", {"by": "topic", "document_frequency": True}),
        ("keyness", {"by": "topic"}),
        ("ngram_model", {}),
        ("ngram_model", {"prune": [60]}),
        ("ngram_model", {"prune": [2], "max_vocabulary": 4}),
        ("ngram_model", {"smoothing": "stupid-backoff", "prune": [1]}),
    ],
)
def test_no_prefix_is_too_frequent(build, corpus, tmp_path, flow, options, order):
    whole = build(flow, corpus=corpus, order=order, out=tmp_path / "whole", **options)
    with small_parts(600), patch("charlm.ngram.shuffle.fitting_rows", lambda *_: 24):
        split = build(flow, corpus=corpus, order=order, **options)
    assert rows_by_table(split) == rows_by_table(whole)
    assert split.manifest.metrics == whole.manifest.metrics
    assert order == 1 or any(
        "." in name.split("-")[1] for name in split.manifest.files if "/" in name
    )


def test_a_vocabulary_too_wide_for_one_key_gives_the_same_model(build, corpus, tmp_path):
    whole = build("ngram_model", corpus=corpus, order=6, out=tmp_path / "whole")
    with (
        patch("charlm.lm.estimate.discounts.bits_for", lambda words: 22),
        small_parts(600),
        patch("charlm.ngram.shuffle.fitting_rows", lambda *_: 24),
    ):
        assert rows_by_table(build("ngram_model", corpus=corpus, order=6)) == rows_by_table(whole)
