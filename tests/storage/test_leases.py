"""Locks on S3, behind a proxy that fails."""

import os
import time
from unittest.mock import patch

import pytest
import s3fs

from charlm.errors import InputError, LeaseError
from charlm.storage import lease, location
from charlm.store.draft import Draft
from charlm.store.finding import find_run
from tests.faults import network
from tests.proxy import DROP_REPLY, HANG_UP, proxy_to
from tests.servers import s3_server
from tests.support import build_flow, write_lines


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with (
        s3_server(tmp_path_factory.mktemp("s3")) as env,
        proxy_to(env["AWS_ENDPOINT_URL"]) as proxy,
        patch.dict(os.environ, env | {"AWS_ENDPOINT_URL": proxy.address, "AWS_MAX_ATTEMPTS": "1"}),
    ):
        s3fs.S3FileSystem.clear_instance_cache()
        yield proxy
    s3fs.S3FileSystem.clear_instance_cache()


@pytest.fixture
def proxy(server):
    yield server
    server.fault = lambda request: None


@pytest.fixture
def root(tmp_path):
    return f"s3://bucket/{tmp_path.name}"


def failing_puts(proxy, faults):
    faults = list(faults)
    proxy.fault = lambda request: faults.pop(0) if faults and request.method == "PUT" else None
    return faults


@pytest.mark.parametrize("fault", [409, 503, DROP_REPLY, HANG_UP])
def test_a_lock_is_taken_renewed_and_given_back_despite_a_fault(proxy, root, fault):
    path = location(root) / "lock"
    left = failing_puts(proxy, [fault])
    with lease.Lease(path) as held:
        assert not left
        left = failing_puts(proxy, [fault])
        held.confirm()
        assert not left
        assert lease.Lease(path).is_held()
    assert not path.exists()


def test_renewal_outlasts_refused_connections(proxy, root, monkeypatch):
    monkeypatch.setattr(lease, "RENEW_SECONDS", 0.1)
    monkeypatch.setattr(lease, "PATIENCE_SECONDS", 0)
    path = location(root) / "lock"
    with lease.Lease(path):
        with proxy.refusing_connections():
            time.sleep(0.4)
        failing_puts(proxy, [DROP_REPLY])
        time.sleep(0.6)
        # In one request, since a renewal may fall between the two that reading takes.
        before = path.fs.info(path.path)["ETag"]
        time.sleep(0.6)
        assert path.fs.info(path.path)["ETag"] != before


def test_a_job_that_lost_its_lease_publishes_nothing(proxy, root, tmp_path):
    corpus, write = write_lines(tmp_path / "c.txt", ["owls hunt"]), Draft.write
    others = [write_lines(tmp_path / "other.txt", ["voles"])]

    def write_then_stall(draft, table, *arguments):
        write(draft, table, *arguments)
        if table.name == "ngrams_2" and others:
            # To the job that starts now, every lease but its own has run out.
            stalled = set(lease._held_here)
            lease._held_here.clear()
            build_flow("tokenize_corpus", corpus=others.pop(), out=root)
            lease._held_here.update(stalled)

    with patch.object(Draft, "write", write_then_stall), pytest.raises(LeaseError):
        build_flow("ngram_counts", corpus=corpus, out=root, order=3)
    with pytest.raises(InputError, match="No counts dataset"):
        find_run("counts", "c", root)
    assert not s3fs.S3FileSystem(use_listings_cache=False).find(f"{root}/counts")
    assert build_flow("ngram_counts", corpus=corpus, out=root).read("ngrams_1").height == 2


def test_an_unavailable_bucket_is_no_bad_input(proxy, root, command):
    location(f"{root}/c.txt").write_bytes(b"owls")
    proxy.fault = lambda request: 503
    done = command("ngram_counts", "--corpus", f"{root}/c.txt", "--skip-bad", status=1)
    assert "unavailable" in done.stderr


def test_a_missing_right_to_list_is_named(proxy, root, build):
    location(f"{root}/in/c.txt").write_bytes(b"owls")
    proxy.fault = lambda request: 403 if "list-type" in request.path else None
    with pytest.raises(InputError, match="s3:ListBucket"):
        build("tokenize_corpus", corpus=f"{root}/in/")
    assert build("tokenize_corpus", corpus=f"{root}/in/c.txt").manifest.metrics["tokens"] == 1


def test_an_export_stays_out_of_a_prefix_that_is_read(proxy, root, build):
    location(f"{root}/in/c.txt").write_bytes(b"owls")
    with pytest.raises(InputError, match="part of the input"):
        build("generate_text", corpus=f"{root}/in", export=f"{root}/in/new.txt")


def test_two_jobs_through_random_faults(tmp_path):
    assert network.two_jobs(tmp_path, 1).total() == 2
