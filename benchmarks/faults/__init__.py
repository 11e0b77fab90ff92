"""Crashes, damaged files, wrong clocks and a failing S3. Any damage is an error."""

import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.faults import crashes, damage, flushing, network, signals
from benchmarks.harness import row, table


def tally(outcomes):
    return ", ".join(f"{count} {what}" for what, count in outcomes.items())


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
        row("Two jobs on a failing S3", tally(network.two_jobs(folder / "s3", 20)), "none")
        row("A power cut, by system calls", tally(flushing.traced(folder / "trace")), "none")
        sent, seconds = signals.slowest_stop(folder / "signals")
        row("Ctrl-C and SIGTERM", f"{sent}, the slowest obeyed in {seconds:.1f} s", "none")

        def hundred(seed):
            def jobs(corpus):
                return crashes.text_jobs(corpus) + crashes.other_jobs()

            return crashes.kills(folder / str(seed), 100, jobs, seed)

        with ThreadPoolExecutor(2) as pool:
            row("`kill -9`", tally(sum(pool.map(hundred, range(2)), Counter())), "none")
