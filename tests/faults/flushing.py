"""The order of a job's system calls, which decides what a power cut can leave. Needs strace."""

import json
import re
import subprocess
from collections import Counter
from pathlib import Path

from tests.support import flow_command, random_lines, write_lines

_CALLS = "fsync,rename,renameat,renameat2,link,linkat,unlink,unlinkat"


def traced(folder):
    out, corpus, log = folder / "out", folder / "c.txt", folder / "trace"
    job = flow_command("ngram_counts", "--corpus", corpus, "--keep", 1, out=out)
    for edition, tracing in enumerate([[], ["strace", "-f", "-y", "-qq", "-e", _CALLS, "-o", log]]):
        write_lines(corpus, random_lines(edition, 30_000, words=3000))
        subprocess.run([*tracing, *job], check=True, capture_output=True)
    return check(calls_in(log.read_text()), out)


def calls_in(trace):
    """Each call's name and paths, in the order in which the calls returned."""
    begun = {}
    for line in trace.splitlines():
        thread, _, call = line.partition(" ")
        if call.endswith("<unfinished ...>"):
            begun[thread] = call
            continue
        call = begun.pop(thread) + call if "resumed>" in call else call
        if call.endswith("= 0") and (name := re.match(r"\s*(fsync|rename|link|unlink)", call)):
            paths = re.findall(r"<(/[^>]*)>" if name[1] == "fsync" else r'"([^"]*)"', call)
            yield name[1], list(map(Path, paths))


def check(calls, out):
    """Replays the calls on a disk that keeps only what was flushed."""
    flushed, unflushed_folders, outcomes = set(), set(), Counter()
    for name, paths in calls:
        if name == "fsync":
            flushed.add(paths[0])
            unflushed_folders.discard(paths[0])
            continue
        source, target = paths[0], paths[-1]
        if name != "unlink" and target.name == "current":
            run = (target.parent / "current").resolve()
            files = [*json.loads((run / "manifest.json").read_text())["files"], "manifest.json"]
            for file in (run / file for file in files):
                assert {file, file.parent} <= flushed, f"{file} is not on the disk"
            assert not [f for f in unflushed_folders if f.is_relative_to(run.parent)]
            outcomes["files flushed before their pointer moved"] += len(files)
        if name == "rename" and source.parent.name == "runs":
            dataset = source.parents[1]
            assert dataset / "current.json" in flushed and dataset not in unflushed_folders
            outcomes["runs deleted after that"] += 1
        elif name == "unlink":
            assert "runs" not in source.parts, f"{source} was deleted in place"
        if name != "unlink":
            moved = {target / p.relative_to(source) for p in flushed if p.is_relative_to(source)}
            flushed = flushed - {target} | moved
            unflushed_folders = {
                target / f.relative_to(source) if f.is_relative_to(source) else f
                for f in unflushed_folders
            } | {target.parent}
    assert outcomes["runs deleted after that"] == len(list(out.glob("*/*/current.json")))
    return outcomes
