"""A model's lookup in the cache: made once, safe, and gone when it is of no more use."""

import errno
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import charlm
from charlm.store.derived import derived, sweep
from tests.support import write_lines


@pytest.fixture
def built():
    return []


@pytest.fixture
def numbers(cache, built):
    """A run's derived array."""

    def build(allocate):
        built.append(1)
        time.sleep(0.02)
        allocate("numbers", 3, int)[:] = [1, 2, 3]

    return lambda run: derived(run, "test", ["numbers"], build)["numbers"].tolist()


@pytest.fixture
def new_run(out):
    def make(name, dataset="nightly"):
        return write_lines(out / "model" / dataset / "runs" / name / "manifest.json", []).parent

    return make


def kept(cache):
    return sorted(Path(file.read_text()).name for file in cache.glob("derived/*/run"))


def test_of_many_who_ask_at_once_one_builds(numbers, new_run, built, cache):
    run = new_run("a")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(numbers, [run] * 8)) == [[1, 2, 3]] * 8
    assert len(built) == 1
    assert next(cache.glob("derived/*/run")).parent.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("size", [None, 0, 20, 130])
def test_a_damaged_array_is_made_again(numbers, new_run, cache, size):
    numbers(run := new_run("a"))
    (file,) = cache.rglob("numbers.npy")
    file.unlink() if size is None else os.truncate(file, size)
    assert numbers(run) == [1, 2, 3]
    assert file.stat().st_size > 130


KILLED = """
import os, sys
from pathlib import Path
from charlm.store.derived import derived

def build(allocate):
    allocate("numbers", 3, int)
    os.kill(os.getpid(), 9)

derived(Path(sys.argv[1]), "test", ["numbers"], build)
"""


@pytest.mark.parametrize("following", ["a", "b"])
def test_what_a_killed_job_left_is_never_used_and_goes(numbers, new_run, cache, following):
    subprocess.run([sys.executable, "-c", KILLED, new_run("a")])
    assert list(cache.rglob("numbers.npy"))
    assert numbers(new_run(following)) == [1, 2, 3]
    assert [file.parent.name for file in cache.rglob("numbers.npy")] == ["test"]


def test_a_sweep_leaves_alone_what_is_being_built(new_run, cache, out):
    def build(allocate):
        allocate("numbers", 1, int)[:] = 7
        sweep(out)

    assert derived(new_run("a"), "test", ["numbers"], build)["numbers"].tolist() == [7]
    assert len(list(cache.rglob("numbers.npy"))) == 1


def test_a_dataset_keeps_the_two_that_were_used_last(numbers, new_run, cache):
    numbers(new_run("other", dataset="other"))
    for name in "abac":
        numbers(new_run(name))
        time.sleep(0.02)
    assert kept(cache) == ["a", "c", "other"]


def test_those_of_deleted_and_long_unused_runs_go(numbers, new_run, cache):
    numbers(new_run("unused", dataset="1"))
    os.utime(next(cache.glob("derived/*/run")), (0, time.time() - 9 * 24 * 3600))
    numbers(deleted := new_run("deleted", dataset="2"))
    shutil.rmtree(deleted)
    numbers(new_run("new", dataset="3"))
    assert kept(cache) == ["new"]


def test_a_cache_that_cannot_be_written_is_done_without(
    numbers, new_run, tmp_path, monkeypatch, caplog
):
    monkeypatch.setenv("CHARLM_CACHE", str(write_lines(tmp_path / "file", [])))
    assert numbers(new_run("a")) == [1, 2, 3]
    assert "cannot be kept" in caplog.text


def test_so_is_a_full_one(numbers, new_run, cache, monkeypatch):
    def full(disk, file):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("charlm.storage.disk.Disk.flush", full)
    assert numbers(new_run("a")) == [1, 2, 3]
    assert not list(cache.rglob("*.npy"))


def test_a_lookup_is_kept_apart_from_its_run_and_goes_with_it(build, tmp_path, out, cache):
    first = build(
        "ngram_model", corpus=write_lines(tmp_path / "c.txt", ["a b"]), holdout=0, arpa=True
    )
    assert kept(cache) == []
    before = {file: file.stat().st_mtime_ns for file in out.rglob("*")}
    charlm.load_model(first.path).generate()
    assert kept(cache) == [first.manifest.run]
    assert {file: file.stat().st_mtime_ns for file in out.rglob("*")} == before
    build("ngram_model", corpus=write_lines(tmp_path / "c.txt", ["a c"]), keep=1)
    assert kept(cache) == []
