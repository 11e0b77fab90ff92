"""Where tasks run, and how much memory each may use."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import partial, wraps
from threading import Condition, Event, RLock
from typing import Protocol

import polars as pl

from charlm.runtime.memory import (
    LIBRARY_BYTES,
    MB,
    SMALLEST_SHARE,
    BudgetError,
    default_budget,
    has_room,
    parse_size,
)
from charlm.runtime.progress import progress
from charlm.runtime.stopping import run_until, stop_if_asked

USUAL_TASK_BYTES = 400 * MB
WORTH_A_THREAD_BYTES = 100 * MB


class Cluster(Protocol):
    def map[Item, Result](
        self, task: Callable[[Item], Result], items: list[Item]
    ) -> Iterator[Result]: ...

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
    def local(cls, memory: str | None = None) -> Workers:
        refuse_forked_process()
        return cls(parse_size(memory) if memory else default_budget(), pl.thread_pool_size())

    @property
    def free(self) -> int:
        return self.memory - self.reserved

    @property
    def threads(self) -> int:
        return max(1, min(self.cores, self.free // WORTH_A_THREAD_BYTES))

    @property
    def share(self) -> int:
        """The bytes that one task may use, less what allocators keep of the tasks before it."""
        return int(0.8 * self.free / self.threads)

    def require(self, size: int, what: str, remedy: str = "") -> None:
        """Stop early if something that cannot be split will not fit."""
        if size > self.free:
            raise BudgetError(what, self.memory, size + self.reserved, remedy)

    def beside(self, size: int, what: str, remedy: str = "") -> Workers:
        """The workers that remain while `size` bytes stay in memory."""
        self.require(size + SMALLEST_SHARE, what, remedy)
        return replace(self, reserved=self.reserved + size)

    def here(self, threads: int | None = None) -> Workers:
        return replace(self, cores=threads or self.cores, cluster=None)

    def at_most(self, size: int) -> Workers:
        """As many threads as can each hold `size` bytes, and at least one."""
        return replace(self, cores=max(1, min(self.cores, self.free // max(1, size))))

    def stream[Item, Result](
        self,
        task: Callable[[Item], Result],
        items: Iterable[Item],
        runs_alone: Callable[[Item], bool] = lambda item: False,
    ) -> Iterator[Result]:
        """Results in order, from this process's threads, drawing items only as they are needed."""
        pool, stop = ThreadPoolExecutor(self.threads), Event()
        # A new task reuses some of what earlier ones freed, so it grows by less than its share.
        turns = _Turns(self.memory, min(self.share * 2 // 3, USUAL_TASK_BYTES))
        pending: deque[Future[Result]] = deque()
        try:
            for item in items:
                stop_if_asked()
                most_pending = 0 if runs_alone(item) else 2 * self.threads
                while len(pending) > most_pending:
                    yield pending.popleft().result()
                work = partial(run_until, stop, partial(turns.take, task, item))
                pending.append(pool.submit(copy_context().run, work))
                if len(pending) > most_pending:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)

    def map[Item, Result](
        self, title: str, task: Callable[[Item], Result], items: list[Item]
    ) -> list[Result]:
        """Results in order, from the cluster if there is one."""
        results: list[Result] = []
        if not items:
            return results
        with progress(title, len(items)) as advance:
            for result in (self.cluster.map if self.cluster else self.stream)(task, items):
                results.append(result)
                advance(1)
        return results


class _Turns:
    """Holds tasks back while the process is nearer to its budget than the estimates foresaw."""

    def __init__(self, budget: int, task_bytes: int) -> None:
        self._budget, self._task_bytes = budget, task_bytes
        self._running, self._changed = 0, Condition()

    def take[Item, Result](self, task: Callable[[Item], Result], item: Item) -> Result:
        with self._changed:
            while not has_room(self._budget, self._task_bytes) and self._running:
                self._changed.wait(0.1)
            self._running += 1
        try:
            return task(item)
        finally:
            with self._changed:
                self._running -= 1
                self._changed.notify_all()


_loading = RLock()


def once_per_process[Item, Result](load: Callable[[Item], Result]) -> Callable[[Item], Result]:
    """Its result is shared by all tasks in this process, until it is called for something else."""
    loaded: list[tuple[Item, Result]] = []

    @wraps(load)
    def shared(argument: Item) -> Result:
        with _loading:
            if not loaded or loaded[0][0] != argument:
                loaded.clear()
                loaded.append((argument, load(argument)))
            return loaded[0][1]

    return shared


_first_user: list[int] = []


def refuse_forked_process() -> None:
    """A fork copies the locks of Polars' threads but not the threads, so a call would hang."""
    if not _first_user:
        _first_user.append(os.getpid())
    elif _first_user != [os.getpid()]:
        raise RuntimeError(
            "charlm was used before this process was forked, and would hang in it. Start workers "
            'with multiprocessing.get_context("spawn"), or use threads.'
        )
