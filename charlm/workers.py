"""Where tasks run, and how much memory each may use."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import RLock
from typing import Any, Protocol, TypeVar

import polars as pl

from charlm.errors import InputError
from charlm.progress import progress

Item = TypeVar("Item")
Result = TypeVar("Result")

MB = 10**6
LIBRARY_BYTES = 230 * MB
"""What Python, Polars and Arrow occupy before any data."""
SMALLEST_SHARE = 100 * MB
SMALLEST_BUDGET = 400 * MB
_UNITS = {"k": 1, "m": 2, "g": 3, "t": 4}


class Cluster(Protocol):
    def map(self, task: Callable[[Item], Result], items: list[Item]) -> Iterator[Result]: ...

    def can_read(self, addresses: list[str]) -> bool: ...


@dataclass(frozen=True)
class Workers:
    """Runs tasks on threads or on a cluster. A task gets small arguments, and returns little."""

    memory: int
    """The budget of one process, in bytes."""
    cores: int
    cluster: Cluster | None = None
    reserved: int = LIBRARY_BYTES

    @classmethod
    def local(cls, memory: str | None = None) -> "Workers":
        budget = parse_size(memory) if memory else max(SMALLEST_BUDGET, _machine_memory() // 2)
        return cls(budget, pl.thread_pool_size())

    @property
    def free(self) -> int:
        return self.memory - self.reserved

    @property
    def threads(self) -> int:
        return max(1, min(self.cores, self.free // SMALLEST_SHARE))

    @property
    def share(self) -> int:
        """The bytes that one task may use, less what allocators keep of the tasks before it."""
        return int(0.8 * self.free / self.threads)

    def require(self, size: int, what: str, remedy: str = "") -> None:
        """Stop early if something that cannot be split will not fit."""
        if size > self.free:
            needed = -(-(size + self.reserved) // (100 * MB)) * 100
            raise InputError(
                f"{what} needs more memory than the budget of {self.memory // MB} MB. "
                f"Give --memory {needed}MB{remedy and ', or ' + remedy}."
            )

    def beside(self, size: int, what: str, remedy: str = "") -> "Workers":
        """The workers that remain while `size` bytes stay in memory."""
        self.require(size + SMALLEST_SHARE, what, remedy)
        return Workers(self.memory, self.cores, self.cluster, self.reserved + size)

    def here(self, threads: int | None = None) -> "Workers":
        return Workers(self.memory, threads or self.cores, None, self.reserved)

    def stream(self, task: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results in order, from this process's threads, drawing items only as they are needed."""
        pool = ThreadPoolExecutor(self.threads)
        pending: deque[Future[Result]] = deque()
        try:
            for item in items:
                pending.append(pool.submit(task, item))
                if len(pending) > 2 * self.threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)

    def map(self, title: str, task: Callable[[Item], Result], items: list[Item]) -> list[Result]:
        """Results in order, from the cluster if there is one."""
        results: list[Result] = []
        if not items:
            return results
        with progress(title, len(items)) as advance:
            for result in (self.cluster.map if self.cluster else self.stream)(task, items):
                results.append(result)
                advance(1)
        return results


_loaded: dict[Callable[..., Any], tuple[object, Any]] = {}
_loading = RLock()


def once_per_process(load: Callable[[Item], Result], argument: Item) -> Result:
    """`load(argument)`, shared by all tasks in this process until another argument is loaded."""
    with _loading:
        if load not in _loaded or _loaded[load][0] != argument:
            _loaded.pop(load, None)
            _loaded[load] = argument, load(argument)
        return _loaded[load][1]


def parse_size(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) ?([kmgt])(i?)b?", text.strip().lower())
    if not match:
        raise InputError(f"{text!r} is no size. Write it like 600MB or 2GB.")
    size = int(float(match[1]) * (1024 if match[3] else 1000) ** _UNITS[match[2]])
    if size < SMALLEST_BUDGET:
        raise InputError(f"{text} is below the smallest budget, {SMALLEST_BUDGET // MB}MB.")
    return size


def _machine_memory() -> int:
    import psutil

    limits = [psutil.virtual_memory().total]
    for name in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            limits.append(int(Path(os.sep, "sys/fs/cgroup", name).read_text()))
    return int(min(limits))
