"""Crawls: compressed files on a disk, and small objects on an S3 that is slow to answer."""

import os
import resource
import time
from unittest.mock import patch

import s3fs

from benchmarks import inputs
from benchmarks.harness import WORK, clear, flow, measure, row, side_by_side, table
from tests.proxy import proxy_to
from tests.servers import s3_server

OBJECTS = 10_000
DELAY_SECONDS = 0.03


def busy_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compressed():
    table("Tokenizing 16 files of JSON Lines", "Compression", "Time and memory", "Cores busy")
    for suffix in ("gz", "zst", "bz2"):
        job, before = flow("tokenize_corpus", "--corpus", inputs.crawl(suffix)), busy_seconds()
        (timing,) = side_by_side(job, before=clear, runs=1)
        row(suffix, timing, f"{(busy_seconds() - before) / timing.seconds:.1f}")


def small_objects():
    table("Small objects on S3", "Objects", "Requests", "Time and memory", "Their delays in all")
    requests = []
    with s3_server(WORK) as env, patch.dict(os.environ, env):
        s3fs.S3FileSystem().put(str(inputs.small_files(OBJECTS)), "bucket/small", recursive=True)
        with proxy_to(env["AWS_ENDPOINT_URL"]) as proxy:
            proxy.fault = lambda request: requests.append(time.sleep(DELAY_SECONDS))
            os.environ["AWS_ENDPOINT_URL"] = proxy.address
            clear()
            timing = measure(flow("tokenize_corpus", "--corpus", "s3://bucket/small"))
    row(f"{OBJECTS:,}", f"{len(requests):,}", timing, f"{len(requests) * DELAY_SECONDS:.0f} s")


def main():
    compressed()
    small_objects()
