"""Scoring under the English model, beside KenLM's probing binary."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import kenlm
import numpy as np
import psutil

import charlm
from benchmarks import inputs
from benchmarks.harness import (
    CACHE,
    OUT,
    RUNS,
    WORK,
    clear,
    flow,
    measure,
    peer,
    row,
    side_by_side,
    size_of,
    table,
    times,
)
from benchmarks.models import ARPA, BINARY, KENLM, estimating, lmplz

QUERY = [KENLM / "query", "-v", "summary", BINARY]


def scoring(model, corpus, *options):
    return flow("score_text", "--model", model, "--corpus", corpus, "--force", *options)


def two_queries(text):
    """Each on half of the lines, which are cut beforehand."""
    subprocess.run(["split", "-n", "l/2", text, WORK / "half-"], check=True)

    def run():
        with ThreadPoolExecutor(2) as pool:
            halves = pool.map(lambda end: measure(QUERY, WORK / f"half-{end}"), ("aa", "ab"))
            return max(halves, key=lambda timing: timing.seconds)

    return run


def ready_tokens():
    table("Ready tokens", "Text", "Tokens", "charlm", "`query`", "Against it", "Against two")
    brown, other = inputs.tokenized(inputs.brown()), inputs.tokenized(inputs.other())
    fortunes = inputs.tokenized(inputs.fortunes())
    repeats = [(brown, 11), (fortunes, 25), (other, 1), (brown, 88), (fortunes, 210), (other, 9)]
    for text in (inputs.repeated(*pair) for pair in repeats):
        ours, one, two = side_by_side(
            scoring("ready", text),
            lambda text=text: measure(QUERY, text),
            two_queries(text),
            before=lambda: clear("scores"),
            runs=RUNS if text.stat().st_size < 2e8 else 1,
        )
        tokens = f"{ours.manifest['metrics']['tokens']:,}"
        row(text.stem, tokens, ours, one, times(one, ours), times(two, ours))


def raw_text():
    table("Raw text", "Text", "Tokens", "charlm", "KenLM's Python module", "Against it")
    repeats = [
        (inputs.brown(), 11),
        (inputs.fortunes(), 25),
        (inputs.other(), 1),
        (inputs.other(), 4),
    ]
    for text in (inputs.repeated(*pair) for pair in repeats):
        theirs, ours = side_by_side(
            peer("score", BINARY, text, WORK / "kenlm.parquet"),
            scoring("raw", text),
            before=lambda: clear("scores"),
        )
        row(text.stem, f"{ours.manifest['metrics']['tokens']:,}", ours, theirs, times(theirs, ours))


def agreement():
    lines = inputs.tokenized(inputs.fortunes()).read_text("utf-8").splitlines()
    model = kenlm.Model(str(BINARY))
    theirs = np.array([token for line in lines for token in model.full_scores(line)])
    ours = charlm.load_model("ready", out=OUT).score_tokens(lines)
    assert (ours.select("order", "oov").to_numpy() == theirs[:, 1:]).all()
    difference = np.abs(ours["log10_prob"].to_numpy() - theirs[:, 0]).max()
    table("Agreement with KenLM", "Tokens", "Largest difference in log10", "Orders and OOV")
    row(f"{len(theirs):,}", f"{difference:.0e}", "equal")


def first_use():
    table("Scoring Brown", "When", "Time and memory")
    job = scoring("ready", inputs.tokenized(inputs.brown()))

    def forget():
        for folder in (CACHE / "derived", WORK / "numba"):
            shutil.rmtree(folder, ignore_errors=True)

    uncompiled = ["env", f"NUMBA_CACHE_DIR={WORK / 'numba'}", *job]
    row("First after installing", *side_by_side(uncompiled, before=forget))
    row("First with this model", *side_by_side(job, before=forget))
    row("Later", *side_by_side(job))
    row("Later, with `--per-token`", *side_by_side([*job, "--per-token"]))

    table("On disk", "The model", "Its lookup", "KenLM's binary")
    places = OUT / "model/ready/current/", CACHE / "derived", BINARY
    row(*(f"{size_of(place) / 1e6:.0f} MB" for place in places))


HOLDER = """
import sys, time
from charlm import load_model
started = time.perf_counter()
model = load_model("ready", out=sys.argv[1])
loaded = time.perf_counter()
model.score("owls hunt mice")
first = time.perf_counter()
for line in open(sys.argv[2]):
    model.score(line)
print(loaded - started, first - loaded, flush=True)
sys.stdin.read()
"""


def sharing():
    table("Four processes with one model", "`load_model`", "First call", "Resident", "Its own")
    line = [sys.executable, "-c", HOLDER, OUT, inputs.tokenized(inputs.brown())]
    holders = []
    for _ in range(4):
        holders.append(subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        seconds = holders[-1].stdout.readline().split()
    memory = psutil.Process(holders[-1].pid).memory_full_info()
    sizes = (f"{size / 1e6:.0f} MB" for size in (memory.rss, memory.uss))
    row(*(f"{float(own):.3f} s" for own in seconds), *sizes)
    for holder in holders:
        holder.communicate()


def main():
    clear()
    tokens = inputs.tokenized(inputs.english())
    measure(lmplz(tokens, "-o", 5))
    measure([KENLM / "build_binary", "probing", ARPA, BINARY])
    ARPA.unlink()
    measure(estimating(tokens, "--dataset", "ready"))
    first_use()
    measure(
        flow(
            "ngram_model", "--corpus", inputs.english(), "--tokenizer", "ascii", "--dataset", "raw"
        )
    )
    measure(scoring("raw", inputs.brown()))
    for section in (agreement, sharing, ready_tokens, raw_text):
        section()
