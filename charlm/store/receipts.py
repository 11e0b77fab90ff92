"""What a draft's writers wrote, from which its manifest is made.

A listing would not do: it shows what is left of a draft, and not whether that is all of it.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from charlm.storage import storage_of


@dataclass(frozen=True)
class Receipt:
    size: int
    rows: int | None = None
    """Of a table's file."""


Receipts = dict[str, Receipt]
"""By the file's path in its run."""

FLUSHING_THREADS = 4

written: ContextVar[Receipts] = ContextVar("written")
_flush_later: ContextVar[Callable[[Path], None]] = ContextVar("flush_later")


def record(name: str, receipt: Receipt, unflushed: Path | None = None) -> None:
    written.get()[name] = receipt
    if unflushed:
        _flush_later.get()(unflushed)


@contextmanager
def collecting() -> Iterator[Receipts]:
    """The files are flushed beside the work, so that no core waits, and all by the block's end."""
    receipts: Receipts = {}
    flushes: list[Future[None]] = []
    pool = ThreadPoolExecutor(FLUSHING_THREADS)
    earlier = written.set(receipts)
    flushing = _flush_later.set(
        lambda path: flushes.append(pool.submit(storage_of(path).flush, path))
    )
    try:
        yield receipts
        for flush in flushes:
            with suppress(FileNotFoundError):  # The commit names a lost file.
                flush.result()
    finally:
        pool.shutdown(cancel_futures=True)
        _flush_later.reset(flushing)
        written.reset(earlier)
