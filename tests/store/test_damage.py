"""Stores that have lived: damaged files, stray ones, wrong clocks, failed jobs."""

import json
import os
import shutil
from pathlib import Path
from unittest.mock import patch

import pytest

import charlm
from charlm.errors import GateError, InputError
from charlm.store.draft import Draft
from tests.faults import damage, flushing
from tests.support import write_lines


@pytest.fixture
def corpus(tmp_path):
    return write_lines(tmp_path / "owls.txt", ["owls hunt mice"])


def test_each_kind_of_file_emptied_or_removed(tmp_path):
    def one_of_each(trials):
        kinds = {(f.parts[0], (f.suffix == ".json" and f.name) or f.suffix): f for f, _ in trials}
        chosen = [f for (kind, _), f in kinds.items() if kind in (".charlm", "model", "names")]
        return [(file, how) for file in chosen for how in ("emptied", "removed")]

    with patch("matplotlib.figure.Figure.draw"):  # Most of the time, and no part of the store.
        outcomes = damage.each_file_in_turn(tmp_path, one_of_each)
    assert outcomes.keys() == {"went on", "named the file"}


@pytest.mark.parametrize("name", ["current.json", "current/seen.json", "current/manifest.json"])
def test_a_damaged_dataset_is_mended_and_blocks_no_other(build, corpus, out, tmp_path, name):
    build("ngram_counts", corpus=corpus)
    (out / "counts/owls" / name).write_bytes(b"")
    other = write_lines(tmp_path / "other.txt", ["voles"])
    for order in (1, 2):
        build("ngram_counts", corpus=other, order=order, keep=1)
    assert build("report").manifest.metrics["datasets"] >= 3
    assert build("ngram_counts", corpus=corpus).is_whole()
    assert charlm.scan("counts", "owls", "ngrams_1", out=out).collect().height == 3


def test_stray_files_and_damaged_leftovers_are_cleared(build, corpus, out):
    dead = out / ".charlm/jobs/20270101T000000.000000Z-000000"
    for stray in (dead / "using.json", dead / "resumable/a.arrow", dead.parent / ".DS_Store"):
        write_lines(stray, [])
    assert build("ngram_counts", corpus=corpus).read("ngrams_1").height == 3
    assert not any(dead.parent.iterdir())


def test_a_damaged_never_repeat_record_stops_its_dataset(build, out):
    options = {"model": damage.NAME_MODEL, "count": 3, "never_repeat": True}
    entry = out / f"names/villages/published/{build('generate_names', **options).path.name}.parquet"
    for spoil in (lambda: entry.write_bytes(b""), entry.unlink):
        spoil()
        with pytest.raises(InputError, match=entry.name):
            build("generate_names", **options)
    build("generate_names", dataset="other", **options)
    shutil.rmtree(entry.parent)
    assert build("generate_names", **options).manifest.metrics["names"] == 3


def test_a_later_job_wins_whatever_the_clocks_say(tmp_path):
    assert damage.wandering_clock(tmp_path, 5) == 5


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_data_is_flushed_before_the_pointer_moves_and_that_before_deleting(tmp_path):
    assert flushing.traced(tmp_path)["runs deleted after that"] == 2


def test_a_draft_that_lost_a_file_is_not_published(build, corpus, out):
    write = Draft.write

    def write_and_lose(draft, table, *arguments):
        write(draft, table, *arguments)
        shutil.rmtree(draft.path / "ngrams_2", ignore_errors=True)

    with patch.object(Draft, "write", write_and_lose), pytest.raises(OSError, match="was lost"):
        build("ngram_counts", corpus=corpus, order=2)
    assert not (out / "counts/owls/current.json").exists()


def test_missed_gates_do_not_pile_up_upstream_runs(build, tmp_path, out):
    for day in range(7):
        write_lines(tmp_path / f"feed/{day}.txt", [f"day {day}"])
        if day < 2:
            build("ngram_counts", corpus=tmp_path / "feed", keep=2)
        else:
            with pytest.raises(GateError):
                build("ngram_counts", corpus=tmp_path / "feed", keep=2, expect=["tokens<0"])
    assert len(list(out.glob("counts/feed/runs/*"))) == 2
    assert len(list(out.glob("tokens/feed/runs/*"))) == 3
    build("ngram_counts", corpus=tmp_path / "feed", keep=2)
    assert len(list(out.glob("tokens/feed/runs/*"))) == 2


def test_keep_counts_only_whole_runs(build, corpus, out):
    whole, damaged = (build("ngram_counts", corpus=corpus, order=n) for n in (1, 2))
    damaged.files("ngrams_1")[0].unlink()
    newest = build("ngram_counts", corpus=corpus, order=3, keep=2)
    assert sorted(out.glob("counts/owls/runs/*")) == [whole.path, newest.path]


def test_gates_see_a_new_empty_file(build, tmp_path):
    folder = write_lines(tmp_path / "feed/a.txt", ["owls", "voles"]).parent
    for flow, source in (("ngram_counts", "corpus"), ("name_sequences", "names")):
        (folder / "b.txt").unlink(missing_ok=True)
        first = build(flow, expect=["skipped_files==0"], **{source: folder})
        (folder / "b.txt").touch()
        with pytest.raises(GateError, match="skipped_files is 1"):
            build(flow, expect=["skipped_files==0"], **{source: folder})
        assert build(flow, **{source: folder}).path == first.path


def test_the_link_moves_where_nothing_can_be_renamed_onto_it(build, corpus, out):
    rename = os.replace

    def as_on_windows(source, target):
        if Path(target).is_dir():
            raise PermissionError(5, "Access is denied")
        rename(source, target)

    with patch("os.replace", as_on_windows):
        *_, second = (build("ngram_counts", corpus=corpus, order=n) for n in (1, 2))
    assert (out / "counts/owls/current").resolve() == second.path
    assert json.loads((out / "counts/owls/current.json").read_text())["run"] == second.path.name
