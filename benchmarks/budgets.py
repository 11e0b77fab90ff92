"""Awkward inputs under a small budget. A job stays within it, or names one that works at once."""

import hashlib
import json
import random
import re

import numpy as np
import polars as pl

from benchmarks import inputs
from benchmarks.harness import OUT, WORK, RefusedError, clear, flow, measure, row, table
from benchmarks.inputs import made_once
from charlm.lm.model.stored import BYTES_PER_NGRAM


@made_once("pages.jsonl")
def pages():
    rng = random.Random(0)
    for number in range(40_000):
        yield json.dumps({"text": f"page {number}", "html": rng.randbytes(5000).hex()}) + "\n"


@made_once("checksums.txt")
def checksums():
    return (hashlib.sha256(b"%d" % number).hexdigest() + "\n" for number in range(1_000_000))


@made_once("blobs.txt")
def blobs():
    rng = random.Random(0)
    return (rng.randbytes(500).hex() + " \n"[number % 10 == 9] for number in range(100_000))


@made_once("different.txt")
def different():
    order = np.random.default_rng(0).permutation(5_000_000)
    return (" ".join(f"w{n:x}" for n in line) + "\n" for line in order.reshape(-1, 10).tolist())


@made_once("log.txt")
def log():
    """One pair of words follows each of two million others, and is followed by them."""
    return (f"u{n} logged in from h{n * 7 % 2_000_003}\n" for n in range(2_000_000))


@made_once("long-documents.txt")
def long_documents():
    """Lines of 10, 20 and 30 MB, and then a large vocabulary."""
    text = inputs.tokenized(inputs.english()).read_text("utf-8").replace("\n", " ")
    yield from (text[: size * 10**6] + "\n" for size in (10, 20, 30))
    yield different().read_text()


def short_lines():
    folder = WORK / "inputs" / "short-lines"
    deep = folder.joinpath(*["a-folder-with-quite-a-long-name"] * 6)
    if not deep.exists():
        deep.mkdir(parents=True)
        (deep / "words.txt").write_text("".join(f"w{n % 5000}\n" for n in range(1_000_000)))
        (deep / "digits.txt").write_text("7\n" * 3_000_000)
    return folder


def repeated_value():
    file = WORK / "inputs" / "repeated.parquet"
    if not file.exists():
        pl.select(text=pl.repeat("an owl flew by at night " * 420, 120_000)).write_parquet(file)
    return file


def within_budget(job, megabytes, mapped=0):
    """What happened, in words. Follows a refusal's advice once. A `mapped` lookup is extra."""
    clear()
    told = ""
    try:
        timing = measure([*job, "--memory", f"{megabytes}MB"])
    except RefusedError as refusal:
        megabytes = int(re.search(r"Give --memory (\d+)MB", refusal.timing.stderr)[1])
        told = f"refused at {refusal.timing.megabytes:.0f} MB; with {megabytes}MB, "
        timing = measure([*job, "--memory", f"{megabytes}MB"])
    assert timing.megabytes <= megabytes + mapped, (job, timing)
    return f"{told}{timing}"


def awkward_inputs():
    table("Awkward inputs under `--memory 600MB`", "Input", "Tokens", "Counts", "Model")
    for name, corpus, *options in [
        ("40,000 rows that carry 10 kB each", pages(), "--meta", "html"),
        ("A million SHA-256 lines", checksums()),
        ("100,000 tokens of 1 kB", blobs()),
        ("Five million different words", different()),
        ("Four million one-word lines under a long path", short_lines()),
        ("One 10 kB value in 120,000 Parquet rows", repeated_value()),
        ("Two million lines around one pair of words", log()),
        ("Lines of 10, 20 and 30 MB, then five million words", long_documents()),
    ]:
        flows = ("tokenize_corpus", "ngram_counts", "ngram_model")
        row(name, *(within_budget(flow(f, "--corpus", corpus, *options), 600) for f in flows))


def refusals():
    table("Other refusals under `--memory 400MB`", "Job", "Result")
    model = WORK / "budget-model"
    made = measure(flow("ngram_model", "--corpus", inputs.manuals(), "--arpa", out=model))
    lookup = sum(made.manifest["metrics"]["ngrams"]) * BYTES_PER_NGRAM / 1e6
    model /= "model/manuals/current"
    for name, *job in [
        ("A holdout", "ngram_model", "--corpus", different(), "--holdout", 0.1),
        ("ARPA out", "ngram_model", "--corpus", inputs.manuals(), "--arpa"),
        ("ARPA in", "ngram_model", "--from-arpa", model / "model.arpa"),
        ("Scoring long lines", "score_text", "--corpus", long_documents(), "--model", model),
        ("Generating", "generate_text", "--corpus", checksums(), "--unfiltered"),
        ("Keyness", "keyness", "--corpus", checksums(), "--reference", different()),
        (
            "Document frequency",
            "ngram_counts",
            "--corpus",
            long_documents(),
            "--document-frequency",
        ),
    ]:
        row(name, within_budget(flow(*job), 400, lookup * ("--arpa" in job)))


def large_vocabulary():
    table("A large vocabulary under `--memory 2GB`", "Job", "Tokens", "Words", "Time and memory")
    for name in ("ngram_counts", "ngram_model"):
        clear()
        corpus = ("--corpus", inputs.tenfold_with_more_words(), "--tokenizer", "whitespace")
        timing = measure(flow(name, *corpus, "--memory", "2GB"))
        metrics = timing.manifest["metrics"]
        assert timing.megabytes <= 2000 and metrics["vocabulary"] >= 3_000_000
        row(f"`{name}`", f"{metrics['tokens']:,}", f"{metrics['vocabulary']:,}", timing)


def generating():
    table("Costs that must stay level", "Job", "Time and memory", "Files")
    clear()
    measure(flow("ngram_model", "--corpus", "brown"))
    for most in (200, 100_000):
        draws = "--unfiltered", "--count", 10_000, "--max-tokens", most
        timing = measure(flow("generate_text", "--model", "brown", *draws))
        row(f"10,000 samples, `--max-tokens {most}`", timing, len(timing.manifest["files"]))
    measure(flow("train_names", "--names", "pokemon"))
    job = flow("generate_names", "--model", "pokemon", "--never-repeat", "--seed", 1)
    timings = [measure(job) for _ in range(35)]
    for number in (1, 35):
        row(f"`--never-repeat --seed 1`, run {number}", timings[number - 1], 1)
    assert len(pl.read_parquet(OUT / "names/pokemon/runs/*/names/*.parquet").unique("name")) == 3500


def main():
    for section in (awkward_inputs, refusals, large_vocabulary, generating):
        section()
    clear()
