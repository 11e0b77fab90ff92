"""Storage on S3. An object appears whole and is durable at once, but nothing can be renamed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, BinaryIO

import polars as pl

from charlm.errors import InputError
from charlm.storage.interface import Lock

S3Path = Any
"""A `UPath`, which has the methods of `Path` and a file system `fs`."""


@dataclass(frozen=True)
class Bucket:
    def path(self, address: str) -> S3Path:
        if "@" in address.split("/")[2]:
            raise InputError("Give S3 credentials in the AWS_… variables, not in the address.")
        from upath import UPath

        # Other processes write to the bucket too, so listings must not be remembered.
        return UPath(address.rstrip("/"), use_listings_cache=False)

    def real(self, path: Path) -> Path:
        return path

    def open_to_read(self, path: S3Path) -> BinaryIO:
        return path.open("rb", cache_type="none")  # Reading ahead would multiply the transfer.

    def scan(self, files: list[S3Path]) -> pl.LazyFrame:
        from pyarrow.dataset import dataset

        # Through fsspec, so that reading finds the same endpoint and credentials as writing.
        return pl.scan_pyarrow_dataset(dataset([f.path for f in files], filesystem=files[0].fs))

    def file_sizes(self, folder: S3Path) -> dict[str, int]:
        found = folder.fs.find(folder.path, detail=True)
        return {key.removeprefix(f"{folder.path}/"): info["size"] for key, info in found.items()}

    def make_folder(self, folder: Path) -> Path:
        return folder

    def write_whole(self, path: Path, content: bytes | memoryview, flush: bool = True) -> None:
        path.write_bytes(bytes(content))

    @contextmanager
    def creating(self, path: S3Path) -> Iterator[BinaryIO]:
        """Through a local file, since closing an upload completes it even after an error."""
        with NamedTemporaryFile() as local:
            with Path(local.name).open("wb") as file:
                yield file
            path.fs.put_file(local.name, path.path)

    def flush(self, file: Path) -> None:
        pass

    def duplicate(self, source: S3Path, target: S3Path) -> None:
        source.fs.cp_file(source.path, target.path)

    def remove(self, path: S3Path) -> None:
        with suppress(FileNotFoundError):
            path.fs.rm(path.path, recursive=True)

    def link(self, path: Path, target: str) -> None:
        pass

    def link_target(self, path: Path) -> Path | None:
        return None

    def draft_folder(self, final: Path, aside: Path) -> Path:
        return final

    def publish(self, draft: Path, final: Path) -> None:
        """The folder was written in place, and counts from its last file on."""

    def withdraw(self, last_file: Path, aside: Path) -> None:
        self.remove(last_file)

    def lock(self, path: Path) -> Lock:
        from charlm.storage.lease import Lease

        return Lease(path)
