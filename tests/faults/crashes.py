"""Kills at random moments, a full disk, and writers racing a reader."""

import json
import random
import shutil
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import polars as pl

from charlm.store.run import Run
from tests.support import flow_command, random_lines, write_lines


def start(out, name, *arguments, **settings):
    line = flow_command(name, *arguments, out=out)
    return subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **settings
    )


def succeed(out, *arguments):
    process = start(out, *arguments)
    manifest, errors = process.communicate()
    assert process.returncode == 0, errors
    return json.loads(manifest)


@cache
def assert_rows(path):
    run = Run.open(path)
    for name, facts in run.manifest.tables.items():
        assert run.read(name).height == facts["rows"]


def whole_runs(out):
    """Check that every run is complete and every pointer leads to one. Returns the runs."""
    runs = set(out.glob("[!.]*/*/runs/*"))
    for path in runs:
        assert Run.open(path).is_whole(), path
        assert_rows(path)
    for pointer in out.glob("*/*/current.json"):
        assert pointer.parent / "runs" / json.loads(pointer.read_text())["run"] in runs
        assert (pointer.parent / "current").resolve() in runs
    return runs


def assert_no_litter(out):
    assert not [*(out / ".charlm/jobs").iterdir(), *out.rglob("*.partial")]


def text_jobs(corpus):
    return [
        ("tokenize_corpus", "--corpus", corpus),
        ("ngram_counts", "--corpus", corpus, "--keep", 3),
        ("ngram_model", "--corpus", corpus, "--arpa", "--order", 3),
        ("mix_models", "--model", corpus.stem, "--model", corpus.stem, "--max-ngrams", 9000),
        ("score_text", "--corpus", corpus, "--model", corpus.stem),
        ("filter_text", "--corpus", corpus, "--model", corpus.stem, "--skip-rule", "short"),
        ("overlap", "--corpus", corpus, "--reference", "python-docs"),
        ("generate_text", "--model", corpus.stem, "--count", 5000),
        ("collocations", "--corpus", corpus),
        ("find_phrases", "--corpus", corpus, "--phrase", "w1 * w2"),
        ("keyness", "--corpus", corpus, "--reference", "python-docs"),
    ]


def other_jobs():
    return [
        ("name_sequences", "--names", "cities:AT"),
        ("train_names", "--names", "cities:AT", "--epochs", 1, "--dataset", "towns"),
        ("generate_names", "--model", "towns", "--count", 2000, "--never-repeat"),
        ("score_names", "--model", "towns", "--names", "cities:CH"),
        ("trends", "--corpus", "python-docs", "--by", "source"),
        ("report",),
    ]


def kills(folder, count, jobs, seed=0):
    """Returns how many kills came before and after the job had published."""
    rng, out, corpus = random.Random(seed), folder / "out", folder / "corpus.txt"
    lines, durations, outcomes = random_lines(seed, 20_000, words=3000), {}, Counter()
    write_lines(corpus, lines)
    for job in jobs(corpus):
        started = time.monotonic()
        succeed(out, *job, "--force")
        durations[job] = time.monotonic() - started
    while outcomes.total() < count:
        job, before = rng.choice(list(durations)), whole_runs(out)
        write_lines(corpus, [*lines, f"edition {rng.random()}"])
        process = start(out, *job, "--force")
        # Until it has a workspace, a job has touched nothing.
        while process.poll() is None and not any((out / ".charlm/jobs").iterdir()):
            time.sleep(0.002)
        time.sleep(rng.uniform(0, max(0.1, durations[job] - 0.4)))
        process.kill()
        process.communicate()
        after = whole_runs(out)
        lost = {path.parts[-4] for path in before - after}
        assert lost <= ({"counts", "tokens"} if "--keep" in job else set())
        if process.returncode < 0:
            outcomes["after publishing something" if after - before else "before publishing"] += 1
        succeed(out, *job)
        assert_no_litter(out)
    return outcomes


def out_of_space(folder, corpus, limited):
    """`limited` starts a job that has too little room."""
    out = folder / "out"
    succeed(out, "ngram_counts", "--corpus", write_lines(corpus, ["owls hunt"]))
    pointer = (out / "counts" / corpus.stem / "current.json").read_text()
    write_lines(corpus, random_lines(0, 40_000, words=3000))
    with limited(out) as settings:
        process = start(out, "ngram_counts", "--corpus", corpus, **settings)
        errors = process.communicate()[1]
    assert process.returncode == 1
    assert "Traceback" not in errors, errors
    assert (out / "counts" / corpus.stem / "current.json").read_text() == pointer
    whole_runs(out)
    succeed(out, "ngram_counts", "--corpus", corpus)
    assert_no_litter(out)


def full_disks(folder, levels):
    """Needs root, to mount a small file system."""
    disk = folder / "disk"
    disk.mkdir()
    for free in levels:

        @contextmanager
        def nearly_full(out, free=free):
            (disk / "ballast").write_bytes(bytes(shutil.disk_usage(disk).free - free))
            yield {}
            (disk / "ballast").unlink()

        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", disk], check=True)
        try:
            out_of_space(disk, folder / "full.txt", nearly_full)
        finally:
            subprocess.run(["umount", disk], check=True)


def race(folder, rounds):
    """Four writers of one dataset, each with a word of its own. Returns the reads made."""
    out, reads = folder / "raced", 0

    def write(writer):
        for number in range(rounds):
            lines = [
                f"writer{writer} round{number} {line}"
                for line in random_lines(0, 25_000, words=3000)
            ]
            corpus = write_lines(folder / f"{writer}.txt", lines)
            run = succeed(out, "ngram_counts", "--corpus", corpus, "--dataset", "d", "--order", 2)
            bigrams = Run.open(out / "counts/d/runs" / run["run"]).read("ngrams_2")
            assert (f"writer{writer}", f"round{number}", len(lines)) in bigrams.rows()

    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, writer) for writer in range(4)]
        while not all(writer.done() for writer in writers):
            # A glob that the link moves under may fail, but must never mix two runs.
            with suppress(FileNotFoundError, pl.exceptions.ComputeError):
                seen = pl.read_parquet(
                    out / "counts/d/current/ngrams_2/*.parquet", include_file_paths="file"
                )
                (run,) = {Path(file).stem.split("-", 2)[2] for file in seen["file"].unique()}
                assert seen.drop("file").equals(
                    Run.open(out / "counts/d/runs" / run).read("ngrams_2")
                )
                reads += 1
            time.sleep(0.01)
        for writer in writers:
            writer.result()
    assert len(list((out / "counts/d/runs").iterdir())) == 4 * rounds
    whole_runs(out)
    assert_no_litter(out)
    return reads
