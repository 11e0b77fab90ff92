"""Downloads, kept in the cache.

    CACHE/downloads/<digest of the address>/<sha256>       the content, never rewritten
    CACHE/downloads/<digest of the address>/latest.json    what the server last said
    CACHE/downloads/<digest of the address>/partial…       a broken transfer, and its ETag

A run can thus go on reading its version while another run fetches the next.
"""

import errno
import hashlib
import json
import shutil
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from filelock import FileLock

from charlm.errors import InputError
from charlm.sources.filenames import SERVED_AS_A_PAGE, format_of, stem
from charlm.sources.limits import MIB, Expansion
from charlm.sources.locate.addresses import (
    file_name,
    identity,
    redact,
    split_query,
    without_secret_path,
)
from charlm.sources.locate.local import cache_folder, sha256_of
from charlm.sources.source import Source, SourceFile
from charlm.sources.unpack.streams import unpacked

_KEEP_OLD_SECONDS = 24 * 60 * 60
_FORBIDDEN = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR, errno.EEXIST, errno.ENOENT)
_DECLARED_FORMATS = {
    "text/csv": "csv",
    "text/tab-separated-values": "tsv",
    "application/x-ndjson": "jsonl",
    "application/jsonl": "jsonl",
    "application/json": "json",
    "text/html": SERVED_AS_A_PAGE,
}


@dataclass(frozen=True)
class Cached:
    path: Path
    content_type: str = ""
    etag: str | None = None
    query: str = ""
    """A digest of the query that it was fetched with."""
    named_format: str | None = None


def resolve_url(url: str, sha256: str | None) -> Source:
    cached = fetch(url, sha256)
    name = file_name(split_query(url)[0]) or "download"
    declared = format_of(name) or cached.named_format or _DECLARED_FORMATS.get(cached.content_type)
    size = cached.path.stat().st_size
    file = SourceFile(name, str(cached.path), cached.path.name, size, format=declared)
    return Source(stem(name), without_secret_path(identity(url)), (file,))


def fetch(url: str, sha256: str | None) -> Cached:
    """The address's content: the pinned one if it is at hand, else what the server has now."""
    folder = cache_folder() / "downloads" / hashlib.sha256(identity(url).encode()).hexdigest()[:32]
    latest = _latest(folder)
    if sha256 and _is_intact(folder / sha256):
        return replace(latest, path=folder / sha256) if latest else Cached(folder / sha256)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock"):
            return _refresh(url, sha256, folder)
    except OSError as error:
        if error.errno not in _FORBIDDEN:
            raise
        raise InputError(
            f"The cache {cache_folder()} cannot be written ({error.strerror}). "
            "Set CHARLM_CACHE to another folder."
        ) from None


def _refresh(url: str, sha256: str | None, folder: Path) -> Cached:
    from charlm.sources.locate.download import Transfer

    # An ETag holds only for the very query that it came from, and a token can choose the content.
    query = hashlib.sha256("&".join(split_query(url)[1]).encode()).hexdigest()[:16]
    latest = _latest(folder)
    comparable = latest and latest.etag and latest.query == query and not sha256
    etag = latest.etag if latest and comparable and _is_intact(latest.path) else None
    transfer = Transfer(url, folder / "partial", query, is_pinned=bool(sha256))
    reply = transfer.complete(etag)
    try:
        if latest and not reply.changed:
            return latest
        checksum = _checksum(transfer.body, reply.gzipped, sha256, redact(url))
        path = transfer.body.replace(folder / checksum)
        fresh = Cached(path, reply.content_type, reply.etag, query, reply.named_format)
        _record(fresh, transfer.body)
        _prune(folder, latest)
        return fresh
    finally:
        transfer.discard()


def _checksum(body: Path, gzipped: bool, expected: str | None, shown: str) -> str:
    """Undo the transfer's compression, and check the content."""
    actual = sha256_of(body)
    # Some servers call a .gz file's own compression the transfer's; its checksum tells.
    if gzipped and actual != expected:
        _gunzip(body, shown)
        actual = sha256_of(body)
    if expected and actual != expected:
        raise InputError(
            f"{shown}: its checksum is {actual}, but {expected} was expected. "
            "The download was discarded."
        )
    return actual


def _latest(folder: Path) -> Cached | None:
    try:
        said = json.loads((folder / "latest.json").read_bytes())
        return Cached(**{**said, "path": folder / said["path"]})
    except OSError, ValueError, KeyError, TypeError:
        return None


def _record(fresh: Cached, scratch: Path) -> None:
    scratch.write_text(json.dumps({**asdict(fresh), "path": fresh.path.name}))
    scratch.replace(fresh.path.with_name("latest.json"))


def _prune(folder: Path, replaced: Cached | None) -> None:
    """Delete the versions that were replaced more than a day ago."""
    if replaced and replaced.path.exists():
        replaced.path.touch()
    for version in folder.glob("?" * 64):
        if version.stat().st_mtime < time.time() - _KEEP_OLD_SECONDS:
            with suppress(OSError):
                version.unlink()


def _is_intact(path: Path) -> bool:
    return path.is_file() and sha256_of(path) == path.name


def _gunzip(path: Path, shown: str) -> None:
    import gzip

    plain = path.with_suffix(".plain")
    try:
        with gzip.open(path) as packed, plain.open("wb") as file:
            expansion = Expansion(shown, path.stat().st_size)
            shutil.copyfileobj(unpacked(packed, shown, expansion), file, MIB)
        plain.replace(path)
    finally:
        plain.unlink(missing_ok=True)
