"""Waiting for the disk, so that what is published outlasts a power cut."""

import errno
import os
import sys
from pathlib import Path
from typing import IO


def flush_file(file: IO[bytes]) -> None:
    file.flush()
    _flush(file.fileno())


def flush_closed_file(path: Path) -> None:
    with path.open("r+b") as file:
        flush_file(file)


def flush_folder(folder: Path) -> None:
    """Make the names in a folder last. Windows cannot open a folder, and journals its names."""
    if sys.platform == "win32":
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        _flush(descriptor, through_drive_cache=True)
    finally:
        os.close(descriptor)


def _flush(descriptor: int, through_drive_cache: bool = False) -> None:
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin" and through_drive_cache:
            import fcntl

            # On macOS, fsync stops at the drive's cache. This empties it for every file.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    except OSError as error:
        # Some network file systems have no such call.
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):
            raise
