"""Locks that end with the process that holds them, on a disk or in a bucket."""

from pathlib import Path
from typing import Protocol, Self

from filelock import FileLock, Timeout

from charlm.storage.paths import is_remote, make_folder


class Lock(Protocol):
    def __enter__(self) -> Self:
        """Wait for the lock."""

    def __exit__(self, *error: object) -> None: ...

    def confirm(self) -> None:
        """Raise if this holder has lost the lock."""

    def is_held(self) -> bool:
        """By anyone."""


def lock_at(path: Path) -> Lock:
    if is_remote(path):
        from charlm.storage.lease import Lease

        return Lease(path)
    return _DiskLock(path)


class _DiskLock:
    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, FileLock(path, thread_local=False)

    def __enter__(self) -> Self:
        make_folder(self._path.parent)
        self._lock.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def confirm(self) -> None:
        """A lock on a disk lasts as long as its process."""

    def is_held(self) -> bool:
        if not self._path.is_file():
            return False
        try:
            with self._lock.acquire(blocking=False):
                return False
        except Timeout:
            return True
