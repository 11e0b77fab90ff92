"""Objects, prefixes and globs on S3."""

import hashlib
import io
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import fsspec
from botocore.session import get_session
from fsspec.asyn import sync
from s3fs.utils import FileExpired

from charlm.errors import InputError, s3_errors_translated
from charlm.sources.batch import counts
from charlm.sources.filenames import stem
from charlm.sources.limits import MIB, REQUESTS_AT_ONCE
from charlm.sources.locate.addresses import has_wildcard, redact
from charlm.sources.locate.listing import EVERYTHING, Listing, split_glob
from charlm.sources.source import Source, SourceFile

Info = dict[str, Any]


def resolve_s3(address: str, out: Path | None) -> Source:
    if redact(address) != address:
        raise InputError(
            f"{redact(address)}: an s3:// address takes no credentials or query. "
            "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE."
        )
    path = address.partition("://")[2].rstrip("/")
    if not path:
        raise InputError(f"{address} names no bucket. Give s3://bucket/key.")
    with _failures_reported(address):
        store = _store()
        if not address.endswith("/") and "/" in path and (info := _object_at(path)):
            file = _describe(path.rpartition("/")[2], info)
            return Source(stem(file.name), f"s3://{path}", (file,))
        if has_wildcard(path) and not store.isdir(path):
            return _gather(path, *split_glob(path, store.isdir), out)
        return _gather(path, path, list(EVERYTHING), out)


@contextmanager
def open_object(file: SourceFile) -> Iterator[BinaryIO]:
    """The object's bytes. Every request for them insists on the ETag that was listed."""
    with _failures_reported(file.location), _store().open(file.location, "rb", 8 * MIB) as stream:
        if _etag(stream.details) != file.content_hash:
            raise FileExpired(file.location, file.content_hash)
        yield io.BufferedReader(stream, MIB // 16)


def with_content(file: SourceFile) -> SourceFile:
    """In one request, where opening takes two. Any fault is left for `open_object` to meet."""
    bucket, _, key = file.location.removeprefix("s3://").partition("/")
    with suppress(OSError, InputError), s3_errors_translated():
        store = _store()
        reply = store.call_s3("get_object", Bucket=bucket, Key=key, **store.req_kw)
        try:
            if _etag(reply) == file.content_hash:
                return replace(file, content=sync(store.loop, reply["Body"].read))
        finally:
            store.loop.call_soon_threadsafe(reply["Body"].close)
    return file


def sha256_of_object(file: SourceFile) -> str:
    with open_object(file) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload]


def _object_at(path: str) -> Info | None:
    """Not `isfile`, which takes any failure for a no."""
    try:
        info = _store().info(path)
    except FileNotFoundError:
        return None
    return info if info["type"] == "file" else None


def _store() -> Any:
    # Others write to the bucket too, so listings must not be remembered.
    settings = frozenset(item for item in os.environ.items() if item[0].startswith("AWS_"))
    unsigned = {"anon": True} if _lacks_credentials(settings) else {}
    config = {"max_pool_connections": REQUESTS_AT_ONCE}
    config |= fsspec.config.conf.get("s3", {}).get("config_kwargs", {})
    return fsspec.filesystem("s3", use_listings_cache=False, config_kwargs=config, **unsigned)


@cache
def _lacks_credentials(settings: frozenset[tuple[str, str]]) -> bool:
    """A public bucket needs none. The search is slow, so it is made once for such settings."""
    return not fsspec.config.conf.get("s3") and get_session().get_credentials() is None


@contextmanager
def _failures_reported(address: str) -> Iterator[None]:
    try:
        with s3_errors_translated(address):
            yield
    except FileExpired:
        raise InputError(f"{address} changed while it was being read. Run again.") from None
    except FileNotFoundError:
        raise InputError(f"{address}: no such bucket or object. Check the address.") from None


def _gather(path: str, root: str, pattern: list[str], out: Path | None) -> Source:
    """One flat listing, which is far quicker on S3 than one for each folder."""
    start = re.split(r"[*?[]", pattern[0])[0]
    found = _store().find(root + "/", detail=True, prefix=start)
    objects = {key[len(root) + 1 :]: info for key, info in found.items() if info["type"] == "file"}
    tree: defaultdict[str, set[tuple[str, bool]]] = defaultdict(set)
    for key in objects:
        parts = key.split("/")
        for depth, part in enumerate(parts):
            if part:
                tree["".join(p + "/" for p in parts[:depth])].add((part, depth < len(parts) - 1))
    outputs = {str(out).rstrip("/")}
    if outputs == {f"s3://{root}"}:
        pointers = [key for key in objects if key.endswith("/current.json") and key.count("/") == 2]
        outputs = {f"s3://{root}/{key.partition('/')[0]}" for key in pointers}
    listing = Listing(tree.__getitem__, lambda folder: f"s3://{root}/{folder}" in outputs)
    names = listing.find(pattern)
    files = tuple(_describe(name, objects[name]) for name in names if objects[name]["size"])
    dropped = counts(skipped_files=listing.skipped + len(names) - len(files))
    name = root.rpartition("/")[2]
    return Source(name, f"s3://{path}", files, dropped, f"s3://{root}", tuple(pattern))


def _describe(name: str, info: Info) -> SourceFile:
    return SourceFile(name, f"s3://{info['name']}", _etag(info), info["size"])


def _etag(info: Info) -> str:
    return info["ETag"].strip('"')
