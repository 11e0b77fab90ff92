"""The same rows from any budget, thread count, store and cluster."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

import pytest
import s3fs

from charlm.errors import InputError
from charlm.store.finding import find_run
from tests.servers import background, dask_scheduler, dask_worker, s3_server, wait_for
from tests.support import build_flow, random_lines, write_lines

ROOT = Path(__file__).parents[2]
LENIENT = {"skip_rule": ["short", "not_prose"], "require": ["text like 'w1%'"]}
JOBS = {
    "counts": ("ngram_counts", {"order": 3, "by": "source", "document_frequency": True}),
    "model": ("ngram_model", {"order": 3, "holdout": 0.1, "prune": [0, 0, 1], "arpa": True}),
    "scores": ("score_text", {"model": "same", "per_token": True}),
    "filtered": ("filter_text", {"model": "same", "best": 0.5, **LENIENT}),
    "overlaps": ("overlap", {"reference": "python-docs", "order": 1}),
}
RESULTS = "import sys, tests.flows.test_scale as t; t.results(*sys.argv[1:], memory='400MB')"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scale") / "corpus"
    for n in range(3):
        lines = random_lines(n, 20_000, words=5000, longest=20)
        write_lines(folder / f"{n}.txt", [*lines, "w1 lambda"])
    return folder


def results(corpus, out, **options):
    given = {"corpus": corpus, "out": out, "dataset": "same", **options}
    return {kind: build_flow(flow, **own, **given) for kind, (flow, own) in JOBS.items()}


@pytest.fixture(scope="module")
def expected(corpus):
    return results(corpus, corpus.parent / "out")


def assert_same(found, expected):
    for kind, run in expected.items():
        assert found[kind].manifest.metrics == run.manifest.metrics
        for table in run.manifest.tables:
            assert found[kind].read(table).equals(run.read(table)), (kind, table)
    assert (
        len({(runs["model"].path / "model.arpa").read_bytes() for runs in (found, expected)}) == 1
    )


@pytest.fixture(scope="module")
def bucket(tmp_path_factory, corpus):
    with s3_server(tmp_path_factory.mktemp("s3")) as env, patch.dict(os.environ, env):
        s3fs.S3FileSystem.clear_instance_cache()
        files = s3fs.S3FileSystem(use_listings_cache=False)
        files.put(str(corpus), "bucket/corpus", recursive=True)
        yield files
    s3fs.S3FileSystem.clear_instance_cache()


def test_one_thread_and_a_small_budget(corpus, out, expected):
    env = os.environ | {"POLARS_MAX_THREADS": "1"}
    subprocess.run([sys.executable, "-c", RESULTS, corpus, out], env=env, cwd=ROOT, check=True)
    assert_same({kind: find_run(kind, "same", out) for kind in JOBS}, expected)


def test_a_model_beyond_the_budget_is_tested_exported_and_scored_with(corpus, out, expected):
    options = {"corpus": corpus, "out": out, "dataset": "same", "memory": "400MB"}
    with patch("charlm.lm.model.stored.BYTES_PER_NGRAM", 10**6):
        model = build_flow(
            "ngram_model", order=3, holdout=0.1, prune=[0, 0, 1], arpa=True, **options
        )
        scores = build_flow("score_text", model="same", per_token=True, **options)
    assert_same(expected | {"model": model, "scores": scores}, expected)


def test_a_vocabulary_beyond_the_budget_is_refused_with_the_remedy(corpus, out):
    with (
        patch("charlm.lm.model.stored.BYTES_PER_WORD", 10**7),
        pytest.raises(InputError, match=r"--memory \d+MB.*--max-vocabulary"),
    ):
        build_flow("ngram_model", corpus=corpus, out=out, order=2, holdout=0.1, memory="400MB")


def test_dask_on_s3_survives_a_killed_worker(bucket, tmp_path, expected):
    with (
        dask_scheduler(tmp_path) as scheduler,
        dask_worker(scheduler, tmp_path / "doomed") as doomed,
        dask_worker(scheduler, tmp_path / "survivor"),
        ThreadPoolExecutor(1) as pool,
    ):
        running = pool.submit(
            results, "s3://bucket/corpus", "s3://bucket/dask", scheduler=scheduler
        )
        wait_for(
            lambda: running.done() or any(".windows" in key for key in bucket.find("bucket/dask")),
            every=0.1,
        )
        doomed.kill()
        assert_same(running.result(), expected)
    assert not bucket.find("bucket/dask/.charlm")


def test_workers_find_a_tokenizer_file_in_the_run(bucket, command, tmp_path):
    ids = {"owls": 0, "hunt": 1, "?": 2}
    pieces = {"model": {"type": "WordLevel", "vocab": ids, "unk_token": "?"}}
    pieces |= {"version": "1.0", "pre_tokenizer": {"type": "Whitespace"}}
    bucket.pipe({"bucket/pieces.json": json.dumps(pieces).encode(), "bucket/a.txt": b"owls hunt x"})
    with dask_scheduler(tmp_path) as scheduler, dask_worker(scheduler, tmp_path / "worker"):
        given = "--corpus", "s3://bucket/a.txt", "--out", "s3://bucket/p", "--scheduler", scheduler
        command("ngram_model", *given, "--tokenizer", "s3://bucket/pieces.json")
        bucket.rm("bucket/pieces.json")
        command("score_text", *given, "--model", "a")
    scores = find_run("scores", "a-a", "s3://bucket/p").read("scores")
    assert scores.select("tokens", "oov").rows() == [(4, 0)]


def test_a_missing_scheduler_is_named(command):
    assert (
        "--scheduler"
        in command("ngram_counts", "--scheduler", "nonsense://127.0.0.1:1", status=2).stderr
    )


def test_a_job_killed_on_s3_publishes_nothing_and_is_cleared(bucket, manifest_of, tmp_path):
    out = ["--out", "s3://bucket/killed", "--corpus", "s3://bucket/corpus", "--order", "2"]
    first = manifest_of("ngram_counts", *out, "--min-count", 9)["run"]
    with background([sys.executable, "-m", "flows.ngram_counts", *out], tmp_path / "log"):
        wait_for(lambda: len(bucket.ls("bucket/killed/counts/corpus/runs")) > 1)
    assert json.loads(bucket.cat("bucket/killed/counts/corpus/current.json"))["run"] == first

    last = manifest_of("ngram_counts", *out, "--keep", 1)["run"]
    assert bucket.ls("bucket/killed/counts/corpus/runs") == [
        f"bucket/killed/counts/corpus/runs/{last}"
    ]
    assert not bucket.find("bucket/killed/.charlm")


def test_writers_race_on_s3(bucket, manifest_of, tmp_path):
    def publish(n):
        corpus = write_lines(tmp_path / f"{n}.txt", [f"word{n}"])
        return manifest_of(
            "ngram_counts",
            "--corpus",
            corpus,
            "--out",
            "s3://bucket/race",
            "--dataset",
            "d",
            "--order",
            1,
        )["run"]

    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(publish, range(3)))
    for n, run in enumerate(runs):
        assert find_run("counts", f"s3://bucket/race/counts/d/runs/{run}").read(
            "ngrams_1"
        ).rows() == [(f"word{n}", 1)]
    assert find_run("counts", "d", "s3://bucket/race").manifest.run == max(runs)
