"""Dask as people deploy it."""

import asyncio
import os
import subprocess
import time
from functools import partial

import dask
import pytest

from charlm.errors import InputError
from charlm.frame.cluster import connect
from charlm.store.draft import Draft
from tests.servers import dask_scheduler, dask_worker, wait_for
from tests.support import write_lines


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    """It speaks TLS only, and cannot import charlm."""
    folder = tmp_path_factory.mktemp("dask")
    key, certificate = str(folder / "key.pem"), str(folder / "certificate.pem")
    line = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1"]
    subprocess.run([*line, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    settings = {"ca_file": certificate}
    for role in ("client", "worker", "scheduler"):
        settings |= {f"{role}.cert": certificate, f"{role}.key": key}
    settings = {f"distributed.comm.tls.{name}": value for name, value in settings.items()}
    env = os.environ | {f"DASK_{n.replace('.', '__').upper()}": v for n, v in settings.items()}
    for package in ("charlm", "flows"):
        write_lines(folder / "hidden" / f"{package}.py", ["raise ImportError('not installed')"])
    with (
        dask_scheduler(folder, "tls", env | {"PYTHONPATH": str(folder / "hidden")}) as address,
        dask_worker(address, folder / "worker", env),
        dask.config.set(settings),
    ):
        yield address


def test_a_job_from_a_notebook_over_tls_past_a_bare_scheduler(scheduler, build, tmp_path):
    corpus = write_lines(tmp_path / "c.txt", ["owls hunt"])

    async def cell():
        return build("ngram_counts", corpus=corpus, scheduler=scheduler)

    assert asyncio.run(cell()).read("ngrams_2").rows() == [("owls", "hunt", 1)]
    corpus.write_bytes(b"\xff")
    with pytest.raises(InputError, match="not UTF-8"):
        build("ngram_counts", corpus=corpus, scheduler=scheduler)


def test_a_cancelled_job_leaves_no_task_writing(scheduler, tmp_path):
    def write_for_ever(draft, number):
        from itertools import count

        from charlm.store.receipts import collecting

        with collecting():
            for file in count() if number else ():
                draft.put(str(file), b"x")
                time.sleep(0.01)

    draft = Draft("run", tmp_path / "draft", tmp_path)
    with connect(scheduler) as cluster:
        results = cluster.map(partial(write_for_ever, draft), [0, 1])
        next(results)
        wait_for(lambda: any(draft.path.iterdir()))
        results.close()
        written = set(draft.path.iterdir())
        time.sleep(0.3)
        assert set(draft.path.iterdir()) == written
