"""Two jobs at a time on S3, behind a proxy that drops replies, hangs up and answers with errors."""

import os
import random
import subprocess
import sys
import time
from collections import Counter
from unittest.mock import patch

import s3fs

from charlm.storage import location
from charlm.store.dataset import datasets
from tests.oracle import count_rows, segments_of
from tests.proxy import DROP_REPLY, HANG_UP, proxy_to
from tests.servers import s3_server
from tests.support import random_lines, write_lines

# Leases of seconds, not minutes, so that they do run out.
_WITH_SHORT_LEASES = """
import runpy, sys
from charlm.storage import lease
lease.RENEW_SECONDS, lease.EXPIRY_SECONDS, lease.PATIENCE_SECONDS = 0.5, 4, 8
runpy.run_module(f"flows.{sys.argv.pop(1)}", run_name="__main__", alter_sys=True)
"""


def start(proxy, *arguments, attempts=2):
    env = os.environ | {"AWS_ENDPOINT_URL": proxy.address, "AWS_MAX_ATTEMPTS": str(attempts)}
    line = [sys.executable, "-c", _WITH_SHORT_LEASES, *map(str, arguments)]
    return subprocess.Popen(
        line, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


def random_faults(seed, rate):
    rng = random.Random(seed)

    def fault(request):
        conditional = request.method == "PUT" and request.path.endswith(("/lock", "/alive"))
        faults = [DROP_REPLY, HANG_UP, 503, *[409] * conditional]
        return rng.choice(faults) if rng.random() < rate * (3 if conditional else 1) else None

    return fault


def check_store(root, editions, before):
    """Every run is whole and right, none is lost, and each pointer leads to one."""
    runs = set()
    for dataset in datasets(root):
        for run in dataset.runs():
            assert run.is_whole(), run.path
            if run.manifest.kind == "counts":
                assert run.read("ngrams_2").rows() in editions, run.path
            runs.add(run.address)
        assert dataset.pointer() is None or dataset.current().address in runs
    assert before <= runs
    return runs


def two_jobs(folder, rounds):
    folder.mkdir(parents=True, exist_ok=True)
    outcomes, editions, runs = Counter(), [], set()
    with (
        s3_server(folder) as env,
        patch.dict(os.environ, env),
        proxy_to(env["AWS_ENDPOINT_URL"]) as first,
        proxy_to(env["AWS_ENDPOINT_URL"]) as second,
    ):
        s3fs.S3FileSystem.clear_instance_cache()
        root = location("s3://bucket/out")

        def job(proxy, name):
            lines = random_lines(len(editions), 3000, words=300)
            editions.append(count_rows(segments_of(lines), 2))
            corpus = write_lines(folder / f"{name}.txt", lines)
            options = "--order", 2, "--dataset", "d", "--tokenizer", "whitespace"
            return start(proxy, "ngram_counts", "--corpus", corpus, "--out", root, *options)

        for number in range(rounds):
            rng = random.Random(number)
            first.fault = random_faults(2 * number, rate=0.05)
            second.fault = random_faults(2 * number + 1, rate=0.05)
            jobs = [job(first, "first"), job(second, "second")]
            if number % 2:
                # One job is cut off for longer than its lease.
                time.sleep(rng.uniform(1, 3))
                with first.refusing_connections():
                    time.sleep(6)
            for process in jobs:
                errors = process.communicate()[1]
                assert process.returncode in (0, 1) and "Traceback" not in errors, errors
                outcomes["failed with one message" if process.returncode else "published"] += 1
            runs = check_store(root, editions, runs)

            second.fault = lambda request: None
            following = job(second, "next")
            errors = following.communicate()[1]
            assert following.returncode == 0, errors
            runs = check_store(root, editions, runs)
            assert datasets(root, "counts")[0].current().read("ngrams_2").rows() == editions[-1]
        assert not s3fs.S3FileSystem(use_listings_cache=False).find("bucket/out/.charlm")
        assert len(runs) == sum(len(dataset.run_folders()) for dataset in datasets(root))
    s3fs.S3FileSystem.clear_instance_cache()
    return outcomes
