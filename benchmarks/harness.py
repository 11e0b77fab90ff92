"""Timing whole processes, side by side, and printing Markdown tables."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

WORK = Path(os.environ.get("CHARLM_BENCHMARKS", Path(tempfile.gettempdir(), "charlm-benchmarks")))
OUT = WORK / "out"
PEERS = Path(__file__).parent / "peers"
CACHE = WORK / "cache"
RUNS = int(os.environ.get("CHARLM_BENCHMARK_RUNS", 3))
LONG_ROUND = 12
"""In seconds. A longer one is not repeated."""
os.environ["CHARLM_CACHE"] = str(CACHE)


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    stdout: str = ""
    stderr: str = ""

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:,.0f} MB"

    @property
    def manifest(self):
        return json.loads(self.stdout)


class RefusedError(RuntimeError):
    def __init__(self, command, timing):
        super().__init__(f"{command}\n{timing.stderr[-2000:]}")
        self.timing = timing


def flow(name, *arguments, out=OUT):
    return [sys.executable, "-m", f"flows.{name}", "--out", out, "--json", *arguments]


def peer(name, *arguments):
    return [sys.executable, PEERS / f"{name}.py", *arguments]


def datatrove(name, *arguments):
    return [WORK / "datatrove/bin/python", *peer(name, *arguments)[1:]]


def measure(command, stdin=os.devnull, env=None):
    """Through GNU time, because a child of this process would inherit its peak memory."""
    with tempfile.NamedTemporaryFile("r") as peak, Path(stdin).open("rb") as source:
        line = list(map(str, ["time", "-f", "%M", "-o", peak.name, *command]))
        started = time.perf_counter()
        done = subprocess.run(line, stdin=source, capture_output=True, text=True, env=env)
        seconds = time.perf_counter() - started
        megabytes = int(peak.read().split()[-1]) * 1024 / 1e6
    timing = Timing(seconds, megabytes, done.stdout, done.stderr)
    if done.returncode:
        raise RefusedError(" ".join(line[5:]), timing)
    return timing


def side_by_side(*commands, before=lambda: None, runs=RUNS):
    """The commands in turn, several times over. Each one's median time and highest peak."""
    rounds = []
    while len(rounds) < runs and not (rounds and sum(t.seconds for t in rounds[0]) > LONG_ROUND):
        rounds.append([])
        for command in commands:
            before()
            # The last command's output must not be written back during the next one's time.
            os.sync()
            rounds[-1].append(command() if callable(command) else measure(command))
    return [
        Timing(
            statistics.median(t.seconds for t in own),
            max(t.megabytes for t in own),
            own[-1].stdout,
            own[-1].stderr,
        )
        for own in zip(*rounds, strict=True)
    ]


def clear(*kinds):
    """Delete the output root, or just some kinds of dataset in it."""
    for folder in [OUT / kind for kind in kinds] or [OUT]:
        shutil.rmtree(folder, ignore_errors=True)


def size_of(*paths):
    files = (file for path in paths for file in ([path] if path.is_file() else path.rglob("*")))
    return sum(file.stat().st_size for file in files if file.is_file())


def times(slower, faster):
    return f"{slower.seconds / faster.seconds:.1f}x"


def table(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
