"""A lock in a bucket: an object made by a conditional put, and rewritten while its holder lives.

A reply can be lost after its request took effect. So a failed put proves nothing, and the object,
which names its holder, decides.
"""

import hashlib
import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from pathlib import Path
from threading import Event, Lock, Thread
from typing import Any, Self

import psutil

from charlm.errors import LeaseError, UnavailableError, s3_errors_translated
from charlm.storage.bucket import S3Path

RENEW_SECONDS = 20.0
EXPIRY_SECONDS = 300.0
PATIENCE_SECONDS = 15.0
"""How long a request is tried again, beyond the client's own retries."""

_DATE_LENGTH = len("Sat, 02 Jan 2027 09:00:00 GMT")
_held_here: set[str] = set()


@dataclass(frozen=True)
class _Holder:
    etag: str
    token: str
    lives: bool


class Lease:
    def __init__(self, path: S3Path) -> None:
        self._path = path
        self._token = os.urandom(8).hex()
        self._etag = ""
        self._renewing, self._released = Lock(), Event()

    def __enter__(self) -> Self:
        _held_here.add(self._token)
        try:
            while not _patiently(self._take):
                time.sleep(0.1)
        except BaseException:
            _held_here.discard(self._token)
            raise
        Thread(target=self._keep_renewing, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._released.set()
        # A lease that cannot be given back runs out by itself.
        with self._renewing, suppress(OSError, LeaseError):
            _held_here.discard(self._token)
            _patiently(lambda: self._as_holder(self._delete))

    def confirm(self) -> None:
        """Renew the lease now, or raise if it has been lost."""
        with self._renewing:
            if not self._released.is_set():
                _patiently(lambda: self._as_holder(self._renew))

    def is_held(self) -> bool:
        """A lease that has run out is revoked, so that its holder cannot come back to life."""
        return _patiently(self._stands)

    def _stands(self) -> bool:
        holder = self._holder()
        if holder and not holder.lives:
            with suppress(FileNotFoundError):
                self._call("delete_object", IfMatch=holder.etag)
        return bool(holder and holder.lives)

    def _take(self) -> bool:
        holder = self._holder()
        if holder and holder.token == self._token:
            self._etag = holder.etag
        elif holder and holder.lives:
            return False
        else:
            try:
                self._put(**{"IfMatch": holder.etag} if holder else {"IfNoneMatch": "*"})
            except FileExistsError, FileNotFoundError:
                if not holder and not self._path.fs.exists(self._bucket):
                    raise
                return False  # Another process came first, or this one did and never heard.
        return True

    def _keep_renewing(self) -> None:
        while not self._released.wait(RENEW_SECONDS):
            # The job hears of a lost lease when it next confirms it.
            with suppress(Exception):
                self.confirm()

    def _as_holder(self, change: Callable[[], object]) -> None:
        """Make a change that depends on the object's ETag."""
        try:
            change()
        except OSError:
            holder = self._holder()
            if not holder or holder.token != self._token:
                raise LeaseError(
                    f"This job lost its lock {self._path}, as S3 was out of reach for too long. "
                    "It has published nothing since. Run it again."
                ) from None
            self._etag = holder.etag
            change()

    def _renew(self) -> None:
        self._put(IfMatch=self._etag)

    def _delete(self) -> None:
        self._call("delete_object", IfMatch=self._etag)

    def _put(self, **condition: str) -> None:
        owner = {"token": self._token, "machine": _machine(), "process": str(os.getpid())}
        reply = self._call("put_object", Body=os.urandom(8), Metadata=owner, **condition)
        self._etag = reply["ETag"]

    def _holder(self) -> _Holder | None:
        """Judged by the bucket's clock."""
        try:
            head = self._call("head_object")
        except FileNotFoundError:
            return None
        # Some servers send the header twice, and the two arrive joined.
        now = parsedate_to_datetime(head["ResponseMetadata"]["HTTPHeaders"]["date"][:_DATE_LENGTH])
        owner = {name.lower(): value for name, value in head["Metadata"].items()}
        fresh = (now - head["LastModified"]).total_seconds() < EXPIRY_SECONDS
        return _Holder(head["ETag"], owner.get("token", ""), fresh and not _is_gone(owner))

    @property
    def _bucket(self) -> str:
        return self._path.parts[0].rstrip("/")

    def _call(self, method: str, **arguments: Any) -> Any:
        key = "/".join(self._path.parts[1:])
        return self._path.fs.call_s3(method, Bucket=self._bucket, Key=key, **arguments)


def _patiently[Result](request: Callable[[], Result]) -> Result:
    deadline, pause = time.monotonic() + PATIENCE_SECONDS, 0.1
    while True:
        try:
            with s3_errors_translated():
                return request()
        except UnavailableError:
            if time.monotonic() > deadline:
                raise
        time.sleep(pause)
        pause = min(2 * pause, 2)


def _is_gone(owner: dict[str, str]) -> bool:
    """Whether the holder is known to be gone, before its lease runs out."""
    if "machine" not in owner:
        return True
    if owner["machine"] != _machine():
        return False
    if int(owner["process"]) == os.getpid():
        return owner.get("token") not in _held_here
    return not psutil.pid_exists(int(owner["process"]))


def _machine() -> str:
    """Equal for processes that can see each other's process ids."""
    namespace = Path("/proc/self/ns/pid")
    identity = (
        socket.gethostname(),
        psutil.boot_time(),
        namespace.exists() and namespace.stat().st_ino,
    )
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
