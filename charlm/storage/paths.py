"""One kind of path for local folders and S3."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, cast

from charlm.errors import InputError
from charlm.storage.flushing import flush_file, flush_folder

UNWRITABLE = (
    PermissionError,
    NotADirectoryError,
    IsADirectoryError,
    FileExistsError,
    FileNotFoundError,
)
"""What a first write to a wrong or forbidden place raises."""


def location(address: str | Path) -> Path:
    """An absolute local path, or for `s3://…` an object with the same methods."""
    text = str(address)
    if text.startswith("s3://"):
        if "@" in text.split("/")[2]:
            raise InputError("Give S3 credentials in the AWS_… variables, not in the address.")
        from upath import UPath

        # Other processes write to the bucket too, so listings must not be remembered.
        return cast(Path, UPath(text.rstrip("/"), use_listings_cache=False))
    if "://" in text:
        raise InputError(f"{text.split('://')[0]}:// is not supported here. Give a path or s3://…")
    return Path(text).expanduser().absolute()


def is_remote(path: Path) -> bool:
    return str(path).startswith("s3://")


def output_root(out: str | Path | None) -> Path:
    return location(out or os.environ.get("CHARLM_OUT") or "data")


def children(folder: Path) -> list[Path]:
    """What a folder holds, in name order; nothing if it is not there."""
    try:
        return sorted(folder.iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return []


def make_folder(folder: Path) -> Path:
    if not is_remote(folder):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def remove(path: Path) -> None:
    """Delete a file or a folder, if it is there."""
    with suppress(FileNotFoundError, NotADirectoryError):
        if is_remote(path):
            path.fs.rm(str(path), recursive=True)  # type: ignore[attr-defined]
        elif path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()


def write_whole(path: Path, content: bytes | memoryview, flush: bool = True) -> None:
    """Write a file that appears complete or not at all; with `flush`, also after a power cut."""
    if is_remote(path):
        path.write_bytes(bytes(content))
        return
    partial = make_folder(path.parent) / f".{path.name}.partial"
    try:
        with partial.open("wb") as file:
            file.write(content)
            if flush:
                flush_file(file)
        partial.replace(path)
    except OSError:
        partial.unlink(missing_ok=True)
        raise
    if flush:
        flush_folder(path.parent)


def flush_folders(folders: Iterable[Path]) -> None:
    for folder in folders:
        if not is_remote(folder):
            flush_folder(folder)


def duplicate(source: Path, target: Path) -> None:
    """Give an immutable, flushed file a second name, sharing its bytes where that is possible."""
    if is_remote(source):
        source.fs.cp_file(str(source), str(target))  # type: ignore[attr-defined]
        return
    make_folder(target.parent)
    try:
        target.hardlink_to(source)
    except OSError:
        write_whole(target, source.read_bytes())


def file_sizes(folder: Path) -> dict[str, int]:
    """The size of every file below a folder, by relative path, in name order."""
    if is_remote(folder):
        found = folder.fs.find(str(folder), detail=True)  # type: ignore[attr-defined]
        prefix = str(folder).removeprefix("s3://") + "/"
        return {name.removeprefix(prefix): found[name]["size"] for name in sorted(found)}
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}


def open_to_read(path: Path) -> BinaryIO:
    """Open for reads at chosen offsets, which S3's read-ahead would multiply."""
    if is_remote(path):
        return cast(BinaryIO, path.open("rb", cache_type="none"))  # type: ignore[call-overload]
    return path.open("rb")
