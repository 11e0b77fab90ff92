"""Locks that end with the process that holds them, on a disk or in a bucket."""

import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from typing import Any

from filelock import FileLock, Timeout

from charlm.store.paths import is_remote, make_folder

RENEW_SECONDS = 20
EXPIRY_SECONDS = 300
_DATE_LENGTH = len("Sat, 02 Jan 2027 09:00:00 GMT")


def hold(path: Path) -> AbstractContextManager[object]:
    """Wait for a lock, and keep it for the length of a `with` block."""
    if is_remote(path):
        return _BucketLock(path).held()
    make_folder(path.parent)
    return FileLock(path)


def is_held(path: Path) -> bool:
    if is_remote(path):
        holder = _BucketLock(path).holder()
        return holder is not None and holder[1]
    try:
        with FileLock(path, blocking=False):
            return False
    except Timeout:
        return True


class _BucketLock:
    """An object made by a conditional put, and rewritten while its holder lives."""

    def __init__(self, path: Path) -> None:
        self.bucket, _, self.key = str(path).removeprefix("s3://").partition("/")
        self.fs = path.fs  # type: ignore[attr-defined]

    def _call(self, method: str, **arguments: Any) -> Any:
        return self.fs.call_s3(method, Bucket=self.bucket, Key=self.key, **arguments)

    def _put(self, **condition: str) -> str:
        owner = {"machine": _machine(), "process": str(os.getpid())}
        return self._call("put_object", Body=os.urandom(8), Metadata=owner, **condition)["ETag"]

    def holder(self) -> tuple[str, bool] | None:
        """The lock's ETag and whether its holder lives, by the bucket's clock."""
        from email.utils import parsedate_to_datetime

        import psutil

        try:
            head = self._call("head_object")
        except FileNotFoundError:
            return None
        # Some servers send the header twice, and the two arrive joined.
        now = parsedate_to_datetime(head["ResponseMetadata"]["HTTPHeaders"]["date"][:_DATE_LENGTH])
        owner = {name.lower(): value for name, value in head["Metadata"].items()}
        died_here = owner["machine"] == _machine() and not psutil.pid_exists(int(owner["process"]))
        fresh = (now - head["LastModified"]).total_seconds() < EXPIRY_SECONDS
        return head["ETag"], fresh and not died_here

    def _acquire(self) -> str:
        while True:
            holder = self.holder()
            try:
                if holder is None:
                    return self._put(IfNoneMatch="*")
                if not holder[1]:
                    return self._put(IfMatch=holder[0])
            except FileExistsError:
                pass  # The condition failed: another process came first.
            except OSError:
                # S3 reports some lost races otherwise, and then the lock has changed hands.
                if self.holder() == holder:
                    raise
            time.sleep(0.1)

    @contextmanager
    def held(self) -> Iterator[None]:
        etag, released = self._acquire(), Event()

        def renew() -> None:
            nonlocal etag
            while not released.wait(RENEW_SECONDS):
                with suppress(OSError):
                    etag = self._put(IfMatch=etag)

        renewing = Thread(target=renew, daemon=True)
        renewing.start()
        try:
            yield
        finally:
            released.set()
            renewing.join()
            with suppress(FileNotFoundError):
                self._call("delete_object", IfMatch=etag)


def _machine() -> str:
    """Equal for processes that can see each other's process ids."""
    import hashlib
    import socket

    import psutil

    namespace = Path("/proc/self/ns/pid")
    identity = (
        socket.gethostname(),
        psutil.boot_time(),
        namespace.exists() and namespace.stat().st_ino,
    )
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
