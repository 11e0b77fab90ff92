"""Several slow iterators, advanced side by side."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from itertools import islice
from typing import Any


def interleaved[Item](
    sources: Iterable[Iterator[Item]], threads: int
) -> Iterator[tuple[int, Item]]:
    """Each item with its source's number. The sources take turns, each one item ahead."""
    pool, unopened = ThreadPoolExecutor(threads), enumerate(sources)
    turns: deque[tuple[int, Iterator[Item], Future[Any]]] = deque()

    def ask(number: int, source: Iterator[Item]) -> None:
        coming = pool.submit(copy_context().run, lambda: next(source, None))
        turns.append((number, source, coming))

    try:
        while True:
            for numbered in islice(unopened, threads - len(turns)):
                ask(*numbered)
            if not turns:
                return
            number, source, coming = turns.popleft()
            if (item := coming.result()) is not None:
                ask(number, source)
                yield number, item
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
