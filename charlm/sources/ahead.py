"""Small objects on S3, fetched while earlier files are read, since each takes a round trip."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from charlm.sources.limits import FETCHED_AHEAD_BYTES, REQUESTS_AT_ONCE
from charlm.sources.source import SourceFile


def fetched_ahead(files: Iterable[SourceFile]) -> Iterator[SourceFile]:
    """The same files in order, some now with their content."""
    pool = ThreadPoolExecutor(REQUESTS_AT_ONCE)
    waiting: deque[SourceFile | Future[SourceFile]] = deque()
    try:
        for file in files:
            if file.location.startswith("s3://") and file.size <= FETCHED_AHEAD_BYTES:
                from charlm.sources.locate.s3 import with_content

                waiting.append(pool.submit(with_content, file))
            else:
                waiting.append(file)
            if len(waiting) > REQUESTS_AT_ONCE:
                yield _arrived(waiting.popleft())
        while waiting:
            yield _arrived(waiting.popleft())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _arrived(file: SourceFile | Future[SourceFile]) -> SourceFile:
    return file.result() if isinstance(file, Future) else file
