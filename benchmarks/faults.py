"""Crashes, damaged files, wrong clocks, signals and a failing S3. Any damage is an error."""

import random
import signal
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import inputs
from benchmarks.findings import dated
from benchmarks.harness import row, table
from tests.faults import crashes, damage, flushing, network
from tests.faults.crashes import start, succeed, whole_runs


def tally(outcomes):
    return ", ".join(f"{count} {what}" for what, count in outcomes.items())


def slowest_stop(folder, moments=2):
    """The number of signals that found a job running, and the longest wait in seconds."""
    out, text, rng, waits = folder / "out", inputs.english(), random.Random(0), []
    succeed(out, "ngram_model", "--corpus", text, "--dataset", "m")
    succeed(out, "train_names", "--names", "cities:AT", "--epochs", 1, "--dataset", "m")
    for job in [
        ("tokenize_corpus", "--corpus", text),
        ("ngram_counts", "--corpus", text),
        ("ngram_model", "--corpus", text, "--arpa"),
        ("score_text", "--corpus", text, "--model", "m"),
        ("generate_text", "--model", "m", "--count", 10_000, "--temperature", 0.7),
        ("mix_models", "--model", "m", "--model", "m", "--max-ngrams", 10**6),
        ("filter_text", "--corpus", text, "--model", "m"),
        ("overlap", "--corpus", text, "--reference", inputs.brown()),
        ("find_phrases", "--corpus", text, "--phrase", "of the"),
        ("trends", "--corpus", dated(), "--by", "year"),
        ("collocations", "--corpus", inputs.other()),
        ("keyness", "--corpus", text, "--reference", inputs.other(), "--order", 3),
        ("name_sequences", "--names", "cities:LI"),
        ("train_names", "--names", "cities:DE"),
        ("generate_names", "--model", "m", "--count", 2_000_000),
        ("score_names", "--model", "m", "--names", "cities:LI"),
        ("report",),
    ]:
        for moment in range(moments):
            process = start(out, *job, "--force")
            time.sleep(0.1 + rng.random() * 3**moment)
            sent = time.monotonic()
            process.send_signal([signal.SIGINT, signal.SIGTERM][moment % 2])
            manifest, errors = process.communicate()
            if not manifest:
                waits.append(time.monotonic() - sent)
                assert process.returncode == 1 and errors.endswith("Interrupted.\n"), (job, errors)
            assert "Traceback" not in errors, errors
    whole_runs(out)
    return len(waits), max(waits)


def main():
    table("Faults", "Fault", "Trials", "Damage")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        levels = [0, 4096, 16_384, 100_000, 1_000_000, 2_500_000, 5_000_000, 7_000_000]
        crashes.full_disks(folder, levels)
        row("A full disk", f"{len(levels)} amounts of free space", "none")
        row("Four writers and a reader", f"20 runs, {crashes.race(folder, 5)} reads", "none")

        outcomes = damage.each_file_in_turn(folder / "damage")
        row("Each file emptied, cut short or removed", tally(outcomes), "none")
        row("A clock set back", f"{damage.wandering_clock(folder / 'clock', 30)} jobs", "none")
        row("Two jobs on a failing S3", tally(network.two_jobs(folder / "s3", 10)), "none")
        row("A power cut, by system calls", tally(flushing.traced(folder / "trace")), "none")
        sent, seconds = slowest_stop(folder / "signals")
        row("Ctrl-C and SIGTERM", f"{sent}, the slowest obeyed in {seconds:.1f} s", "none")

        def fifty(seed):
            def jobs(corpus):
                return crashes.text_jobs(corpus) + crashes.other_jobs()

            return crashes.kills(folder / str(seed), 50, jobs, seed)

        with ThreadPoolExecutor(2) as pool:
            row("`kill -9`", tally(sum(pool.map(fifty, range(2)), Counter())), "none")
