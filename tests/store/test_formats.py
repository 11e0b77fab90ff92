"""Runs as each released format stored them. Every release must open them; never remake them."""

import shutil
from dataclasses import replace
from functools import partial

import polars as pl
import pytest

import charlm
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.phrases.counts import write_counts
from charlm.phrases.options import CountOptions
from charlm.store.finding import find_run
from charlm.store.run import FORMAT_VERSION
from charlm.text.segments import tokenize
from charlm.tokens.stored import tokenizer_of
from tests.support import FIXTURES, job_for, rows_by_table

KINDS_STORED = {1: 12, 2: 12, 3: 16}


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def version(request):
    return request.param


@pytest.fixture
def stored(version, out):
    return shutil.copytree(FIXTURES / f"format-{version}", out, symlinks=True)


def test_every_kind_opens_whole(stored, version):
    assert len(list(stored.iterdir())) == KINDS_STORED[version]
    for dataset in stored.glob("*/*"):
        run = find_run(dataset.parent.name, dataset.name, stored)
        assert run.is_whole()
        for table, facts in run.manifest.tables.items():
            assert run.read(table).height == facts["rows"]


def test_text_models_score_as_they_did(stored):
    names = [dataset.name for dataset in stored.glob("scores/*")]
    assert len(names) >= 3
    for name in names:
        then = charlm.scan("scores", name, "scores", out=stored).collect()
        now = charlm.load_model(name, out=stored).score(then["text"])
        assert now[:, -1].to_list() == pytest.approx(then[now.columns[-1]].to_list()), name


def test_format_1_keeps_its_own_words_and_sentences():
    run = find_run("model", "owls", FIXTURES / "format-1")
    tokenizer = replace(tokenizer_of(run), segment="sentence")
    found, _ = tokenize(pl.Series(["Self-ﬁt 3.50 北京... Am 3. Mai. So did I. Yes"]), tokenizer)
    assert [" ".join(tokens) for tokens in found.token_lists().to_pylist()] == [
        "self - ﬁt 3 . 50 北 京 . . .",
        "am 3 .",
        "mai .",
        "so did i . yes",
    ]


@pytest.mark.parametrize("name", ["villages", "window"])
def test_name_models_score_as_they_did(stored, name):
    then = charlm.scan("name_scores", name, "scores", out=stored).collect()
    now = charlm.load_name_model(name, out=stored).score(then["name"])
    assert now["log10_prob"].to_list() == pytest.approx(then["log10_prob"].to_list(), abs=1e-4)


def test_groups_score_as_they_did():
    stored = FIXTURES / "format-3"
    then = charlm.scan("name_scores", "groups", "scores", out=stored).collect()
    now = charlm.load_name_model("groups", out=stored).score(then["name"])
    assert now["group"].to_list() == then["group"].to_list()
    assert now["log10_prob"].to_list() == pytest.approx(then["log10_prob"].to_list(), abs=1e-4)


def test_tokens_count_as_they_did(stored):
    tokens, options = find_run("tokens", "owls", stored), CountOptions(order=2)
    with job_for("counts", JobOptions(out=str(stored), dataset="again")) as job:
        recipe = Recipe.of("counts", options, tokens=tokens)
        again = job.produce(recipe, partial(write_counts, tokens, options, None, job.workers))
    assert rows_by_table(again) == rows_by_table(find_run("counts", "owls", stored))


def test_new_runs_join_the_stored_ones(stored, version, build):
    before = set(stored.glob("*/*/runs/*"))
    build("ngram_counts", corpus=FIXTURES / "owls.jsonl", dataset="owls")
    assert build("report").manifest.metrics["datasets"] >= KINDS_STORED[version]
    assert before < set(stored.glob("*/*/runs/*"))
