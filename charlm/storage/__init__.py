"""One interface to files, on a disk or in a bucket."""

import os
from pathlib import Path

from charlm.storage.bucket import Bucket
from charlm.storage.disk import Disk
from charlm.storage.interface import Storage

UNWRITABLE = (
    PermissionError,
    NotADirectoryError,
    IsADirectoryError,
    FileExistsError,
    FileNotFoundError,
)
"""What a first write to a wrong or forbidden place raises."""


def storage_of(path: str | Path) -> Storage:
    return Bucket() if str(path).startswith("s3://") else Disk()


def location(address: str | Path) -> Path:
    """An absolute local path, or for `s3://…` an object with the same methods."""
    return storage_of(address).path(str(address))


def output_root(out: str | Path | None) -> Path:
    return location(out or os.environ.get("CHARLM_OUT") or "data")


def children(folder: Path) -> list[Path]:
    """What a folder holds, in name order; nothing if it is not there."""
    try:
        return sorted(folder.iterdir())
    except FileNotFoundError, NotADirectoryError:
        return []


def below(path: Path, folder: Path) -> list[str] | None:
    """The steps from a folder down to a path, if it lies there."""
    if storage_of(path) != storage_of(folder) or path.parts[: len(folder.parts)] != folder.parts:
        return None
    return list(path.parts[len(folder.parts) :])
