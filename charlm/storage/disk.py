"""Storage on a disk, where what is published must be flushed to outlast a power cut."""

import errno
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Self

import polars as pl
from filelock import FileLock, Timeout

from charlm.errors import InputError

_NEW_FOLDERS = 4
"""A first run makes `runs`, its dataset and its kind, each a new name in the folder above."""


@dataclass(frozen=True)
class Disk:
    def path(self, address: str) -> Path:
        if "://" in address:
            scheme = address.partition("://")[0]
            raise InputError(f"{scheme}:// is not supported here. Give a path or s3://…")
        return Path(address).expanduser().absolute()

    def real(self, path: Path) -> Path:
        return path.resolve()

    def open_to_read(self, path: Path) -> BinaryIO:
        return path.open("rb")

    def scan(self, files: list[Path]) -> pl.LazyFrame:
        return pl.scan_parquet(files, glob=False, hive_partitioning=False)

    def file_sizes(self, folder: Path) -> dict[str, int]:
        files = filter(Path.is_file, folder.rglob("*"))
        return {file.relative_to(folder).as_posix(): file.stat().st_size for file in files}

    def make_folder(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def write_whole(self, path: Path, content: bytes | memoryview, flush: bool = True) -> None:
        with self.creating(path, flush) as file:
            file.write(content)

    @contextmanager
    def creating(self, path: Path, flush: bool = True) -> Iterator[BinaryIO]:
        partial = self.make_folder(path.parent) / f".{path.name}.partial"
        try:
            with partial.open("wb") as file:
                yield file
            if flush:
                self.flush(partial)
            partial.replace(path)
        except BaseException:
            partial.unlink(missing_ok=True)
            raise
        if flush:
            _flush_folder(path.parent)

    def flush(self, file: Path) -> None:
        _flush(os.open(file, os.O_RDWR))

    def duplicate(self, source: Path, target: Path) -> None:
        self.make_folder(target.parent)
        try:
            target.hardlink_to(source)
        except OSError:
            self.write_whole(target, source.read_bytes())

    def remove(self, path: Path) -> None:
        with suppress(FileNotFoundError, NotADirectoryError):
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()

    def link(self, path: Path, target: str) -> None:
        partial = path.with_name(f".{path.name}.partial")
        partial.unlink(missing_ok=True)
        try:
            partial.symlink_to(target, target_is_directory=True)
        except OSError:
            # Only a file system without links may go without: a stale link would mislead.
            if path.is_symlink():
                raise
            return
        if path.is_dir() and not path.is_symlink():
            partial.unlink()
            raise InputError(f"{path} is a copied folder, not a link. Delete it.")
        try:
            partial.replace(path)
        except PermissionError:  # Windows renames nothing onto a link to a folder.
            path.unlink()
            partial.replace(path)

    def link_target(self, path: Path) -> Path | None:
        return path.readlink() if path.is_symlink() else None

    def draft_folder(self, final: Path, aside: Path) -> Path:
        return self.make_folder(aside)

    def publish(self, draft: Path, final: Path) -> None:
        for folder in filter(Path.is_dir, draft.iterdir()):
            _flush_folder(folder)
        draft.rename(self.make_folder(final.parent) / final.name)
        for folder in final.parents[:_NEW_FOLDERS]:
            _flush_folder(folder)

    def withdraw(self, last_file: Path, aside: Path) -> None:
        last_file.parent.rename(self.make_folder(aside.parent) / aside.name)

    def lock(self, path: Path) -> _FileLock:
        return _FileLock(path)


class _FileLock:
    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, FileLock(path, thread_local=False)

    def __enter__(self) -> Self:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._lock.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def confirm(self) -> None:
        """It lasts as long as its process."""

    def is_held(self) -> bool:
        try:
            if self._path.is_file():
                self._lock.acquire(blocking=False)
                self._lock.release()
        except Timeout:
            return True
        return False


def _flush_folder(folder: Path) -> None:
    """Make the names in it last. Windows cannot open a folder, and journals its names."""
    if sys.platform != "win32":
        _flush(os.open(folder, os.O_RDONLY), through_drive_cache=True)


def _flush(descriptor: int, through_drive_cache: bool = False) -> None:
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin" and through_drive_cache:
            import fcntl

            # On macOS, fsync stops at the drive's cache. This empties it for every file.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # Some network disks lack the call.
            raise
    finally:
        os.close(descriptor)
