"""A store with one damaged file, and a clock that jumps."""

import json
import random
import shutil
from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from unittest.mock import patch

from charlm.errors import InputError
from charlm.store.dataset import datasets
from tests.support import FIXTURES, build_flow, random_lines, rows_by_table, write_lines

NAME_MODEL = FIXTURES / "format-1/name_model/villages"
DAMAGES = {
    "emptied": lambda file: file.write_bytes(b""),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]),
    "removed": Path.unlink,
}


def jobs_on(corpus):
    """Those that read a model come before the one that would mend it."""
    return [
        ("score_text", {"corpus": corpus, "model": "c"}),
        ("generate_text", {"model": "c", "seed": 1}),
        ("generate_names", {"model": "villages", "count": 5, "never_repeat": True, "seed": 1}),
        ("ngram_counts", {"corpus": corpus, "order": 2, "keep": 3}),
        ("ngram_model", {"corpus": corpus, "order": 2, "arpa": True}),
        ("report", {}),
    ]


def used_store(folder):
    """Two editions of a corpus through every job, and what an interrupted job leaves."""
    out, corpus = folder / "store", folder / "c.txt"
    shutil.copytree(NAME_MODEL, out / "name_model/villages", symlinks=True)
    for edition in range(2):
        write_lines(corpus, random_lines(edition, 20))
        build_flow("ngram_model", corpus=corpus, order=2, arpa=True, out=out)
        runs = [build_flow(name, out=out, **options) for name, options in jobs_on(corpus)]
    with (
        patch("charlm.tokens.write.write_vocabulary", side_effect=KeyboardInterrupt),
        suppress(KeyboardInterrupt),
    ):
        build_flow("tokenize_corpus", corpus=corpus, out=out, force=True)
    assert any(out.glob(".charlm/jobs/*/resumable/*"))
    return out, corpus, [rows_by_table(run) for run in runs]


def whole_runs(out):
    return {run.address for dataset in datasets(out) for run in dataset.runs() if run.is_whole()}


def each_file_in_turn(folder, choose=lambda trials: trials):
    """Every later job gives the right rows or names the file, and no other run is lost."""
    store, corpus, expected = used_store(folder)
    files = sorted(f.relative_to(store) for f in store.rglob("*") if f.is_file())
    published = names_ever(store)
    outcomes = Counter()
    for file, damage in choose([(file, damage) for file in files for damage in DAMAGES]):
        out = folder / "damaged"
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(store, out, symlinks=True)
        DAMAGES[damage](out / file)
        before, named = whole_runs(out), False
        for (name, options), rows in zip(jobs_on(corpus), expected, strict=True):
            try:
                run = build_flow(name, out=out, **options)
            except InputError as error:
                assert str(out / file) in str(error), (file, damage, error)
                named = True
                continue
            assert run.is_whole() and (run.path.parents[1] / "current").resolve() == run.path
            if name == "generate_names":
                assert not published & set(run.read("names")["name"]), (file, damage)
            else:
                assert rows_by_table(run) == rows, (file, damage, name)
        assert before <= whole_runs(out), (file, damage)
        assert not any((out / ".charlm/jobs").iterdir())
        outcomes["named the file" if named else "went on"] += 1
    return outcomes


def names_ever(out):
    (dataset,) = datasets(out, "names")
    return {name for run in dataset.runs() for name in run.read("names")["name"]}


def clock_off_by(offset):
    class Shifted(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + offset

    return patch("charlm.store.workspace.datetime", Shifted)


def wandering_clock(folder, jobs):
    """Whatever the clock says, each job's run becomes current, and `--keep` keeps the last two."""
    rng, out, made = random.Random(0), folder / "out", []
    for number in range(jobs):
        corpus = write_lines(folder / "c.txt", [f"edition {number}"])
        with clock_off_by(timedelta(days=rng.choice([1, 0, -1, -400]) if number else 1)):
            made.append(build_flow("ngram_counts", corpus=corpus, out=out, keep=2).manifest.run)
        assert json.loads((out / "counts/c/current.json").read_text())["run"] == made[-1]
        assert sorted(run.name for run in (out / "counts/c/runs").iterdir()) == made[-2:]
    return jobs
