"""Files, folders and globs on this machine."""

import hashlib
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from charlm.errors import InputError, MissingError
from charlm.sources.batch import counts
from charlm.sources.filenames import printable, stem
from charlm.sources.limits import MIB, UnreadableError
from charlm.sources.locate.addresses import BUILTIN_CORPORA, has_wildcard
from charlm.sources.locate.listing import EVERYTHING, Listing, split_glob
from charlm.sources.source import Source, SourceFile

# Below this size, handing a file to a thread costs more than hashing it.
_THREADED_BYTES = 128 << 10


def resolve_local(address: str, out: Path | None) -> Source:
    path = Path(os.path.abspath(os.path.expanduser(address)))  # noqa: PTH100, PTH111
    if os.path.isfile(path):  # noqa: PTH113
        file = describe(path.name, str(path))
        return Source(stem(file.name), printable(str(path)), (file,))
    if os.path.isdir(path):  # noqa: PTH112
        return _gather(path, path, list(EVERYTHING), out)
    if _exists(path):
        raise InputError(f"{address} is a pipe or device. Save its content to a file first.")
    if has_wildcard(address):
        root, pattern = split_glob(path.as_posix(), _exists)
        return _gather(path, Path(root), pattern, out)
    raise MissingError(
        f"{address}: no such file or folder. Give a path, a glob, an http(s):// or s3:// "
        f"address, or a built-in source such as {' or '.join(BUILTIN_CORPORA)}."
    )


def describe(name: str, location: str, status: os.stat_result | None = None) -> SourceFile:
    status = status or Path(location).stat()
    try:
        content_hash = sha256_of(location)
    except OSError:
        content_hash = "unreadable"  # Reading it reports the cause, or skips it on request.
    return SourceFile(printable(name), location, content_hash, status.st_size, status.st_mtime_ns)


def sha256_of(path: str | Path) -> str:
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as stream:  # noqa: PTH123
        while chunk := stream.read(MIB // 8):
            digest.update(chunk)
    return digest.hexdigest()


@contextmanager
def open_local(file: SourceFile) -> Iterator[BinaryIO]:
    """The file's bytes, which must be the ones that were hashed."""
    try:
        stream = open(file.location, "rb")  # noqa: PTH123, SIM115
    except FileNotFoundError:
        raise InputError(f"{file.name} disappeared before it was read. Run again.") from None
    except OSError as error:
        raise UnreadableError(f"{file.name}: cannot be opened ({error.strerror}).") from None
    with stream:
        _check_unchanged(file, stream)
        try:
            yield stream
        except UnreadableError:
            _check_unchanged(file, stream)
            raise
        _check_unchanged(file, stream)


def _check_unchanged(file: SourceFile, stream: BinaryIO) -> None:
    status = os.fstat(stream.fileno())
    if status.st_size != file.size or file.modified_ns not in (None, status.st_mtime_ns):
        raise InputError(
            f"{file.name} changed while it was being read. Run again once it is whole."
        )


def _exists(path: str | Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110


def _gather(address: Path, root: Path, pattern: list[str], out: Path | None) -> Source:
    listing = Listing(partial(_children, root), partial(_is_excluded, root, out))
    names = listing.find(pattern) if _exists(root) else []
    prefix = str(root).rstrip(os.sep) + os.sep
    files = _describe_all([(name, prefix + name) for name in names])
    dropped = counts(skipped_files=listing.skipped + len(names) - len(files))
    name = printable(root.name) or "corpus"
    return Source(name, printable(str(address)), files, dropped, str(root), tuple(pattern))


def _children(root: Path, folder: str) -> list[tuple[str, bool]]:
    try:
        with os.scandir(root / folder) as entries:
            return [(entry.name, entry.is_dir()) for entry in entries]
    except OSError as error:
        raise InputError(f"{root / folder}: cannot be listed ({error.strerror}).") from None


def _is_excluded(root: Path, out: Path | None, folder: str) -> bool:
    """The outputs are no input, and a link back up the tree would never end."""
    path = root / folder
    if path.is_symlink() and any(path.samefile(parent) for parent in path.parents):
        return True
    if not isinstance(out, os.PathLike) or not _exists(out):
        return False
    # With the outputs written into the corpus's own folder, each kind is a folder of datasets.
    return path.samefile(out) or (path.parent.samefile(out) and any(path.glob("*/current.json")))


def _describe_all(found: list[tuple[str, str]]) -> tuple[SourceFile, ...]:
    """Hash the files that hold anything. Pipes and broken links do not."""
    small, large = [], []
    with ThreadPoolExecutor() as pool:
        for name, location in found:
            try:
                status = os.stat(location)  # noqa: PTH116
            except OSError:
                continue
            if status.st_size >= _THREADED_BYTES:
                large.append(pool.submit(describe, name, location, status))
            elif status.st_size:
                small.append(describe(name, location, status))
    files = small + [future.result() for future in large]
    return tuple(sorted(files, key=lambda file: file.name))


def cache_folder() -> Path:
    if folder := os.environ.get("CHARLM_CACHE"):
        return Path(folder).expanduser().absolute()
    from platformdirs import user_cache_path

    return user_cache_path("charlm")
