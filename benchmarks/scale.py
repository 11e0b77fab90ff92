"""Memory budgets, ten times the text, and runs that add to a folder."""

import shutil

import polars as pl

from benchmarks import inputs
from benchmarks.counts import counting
from benchmarks.harness import (
    OUT,
    clear,
    flow,
    measure,
    row,
    side_by_side,
    table,
    times,
)
from benchmarks.models import estimating
from charlm.store.finding import find_run

PLAIN = ("--format", "text")
"""Some of the small files begin as JSON does."""


def digest(kind, dataset):
    """Stands for a run's rows and their order."""
    run = find_run(kind, dataset, OUT)
    numbered = (run.scan(name).with_row_index() for name in run.manifest.tables)
    return [
        rows.select(pl.struct(pl.all()).hash().bitwise_xor()).collect().item() for rows in numbered
    ]


def once(command):
    return side_by_side(command, before=clear, runs=1)[0]


def tenfold():
    table("Ten times the text, under `--memory 2GB`", "Job", "15 million", "150 million", "Growth")
    small, large = inputs.tokenized(inputs.english()), inputs.tenfold()
    for job in (counting, estimating):
        before, after = (once(job(text, "--memory", "2GB")) for text in (small, large))
        row(job.__name__, before, after, times(after, before))


def budgets():
    table("Under `--memory 700MB`, with the rows of the default budget", "Input", "Counts", "Model")
    tokens = inputs.tokenized(inputs.english())
    for name, corpus in [
        ("15 million tokens", tokens),
        ("The same, a third of them `the`", inputs.skewed(tokens)),
        ("The same in 100,000 files", inputs.small_files(100_000)),
    ]:
        timings = []
        for job, kind in ((counting, "counts"), (estimating, "model")):
            timings.append(once(job(corpus, *PLAIN, "--dataset", "small", "--memory", "700MB")))
            assert timings[-1].megabytes <= 700
            shutil.rmtree(OUT / "tokens")
            measure(job(corpus, *PLAIN, "--dataset", "large"))
            assert digest(kind, "small") == digest(kind, "large")
        row(name, *timings)


def scoring():
    table("Scoring under `--memory 600MB`, with Brown's model", "Tokens", "Time and memory")
    clear()
    measure(flow("ngram_model", "--corpus", "brown", "--tokenizer", "ascii"))
    for corpus in (inputs.english(), inputs.tenfold()):
        timing = measure(
            flow("score_text", "--model", "brown", "--corpus", corpus, "--memory", "600MB")
        )
        row(f"{timing.manifest['metrics']['tokens']:,}", timing)


def incremental():
    table("After 1% more files", "Flow", "Afresh", "Again", "Files tokenized", "Time saved")
    files = sorted(inputs.small_files(1000).rglob("*.txt"))
    for name, kind in (("tokenize_corpus", "tokens"), ("ngram_counts", "counts")):
        clear()
        folder = OUT / "growing"
        folder.mkdir(parents=True)
        for added in (set(files) - set(files[50::100]), files[50::100]):
            for file in added:
                shutil.copy(file, folder)
            again = measure(flow(name, "--corpus", folder))
        read, rows = (
            find_run("tokens", "growing", OUT).manifest.metrics["tokenized_files"],
            digest(kind, "growing"),
        )
        clear("tokens", "counts")
        afresh = measure(flow(name, "--corpus", folder))
        assert rows == digest(kind, "growing")
        row(
            f"`{name}`",
            afresh,
            again,
            f"{read} of {len(files):,}",
            f"{1 - again.seconds / afresh.seconds:.0%}",
        )


def main():
    for section in (tenfold, budgets, scoring, incremental):
        section()
    clear()
