"""A published run: an immutable folder of tables, described by its manifest."""

import hashlib
import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any, Self

import polars as pl
import pyarrow.parquet as pq
from pydantic import TypeAdapter, ValidationError

from charlm import __version__
from charlm.errors import DamageError, InputError
from charlm.storage import storage_of
from charlm.store.manifest import Input, Json, Manifest, migrated

FORMAT_VERSION = 3
MANIFEST = "manifest.json"
RUN_ID = re.compile(r"\d{8}T\d{6}\.\d{6}Z-[0-9a-f]{6}$")
_STAMP = "%Y%m%dT%H%M%S.%fZ"

_UNREADABLE = (
    *(FileNotFoundError, NotADirectoryError, RecursionError),
    *(ValueError, KeyError, TypeError, AttributeError),
)


_checker: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def digest(*parts: Json) -> str:
    content = json.dumps([__version__, FORMAT_VERSION, *parts], sort_keys=True)
    return hashlib.sha256(content.encode()).hexdigest()


def new_id(started: datetime) -> str:
    """For a job or a run. Ids sort by time."""
    return f"{started:{_STAMP}}-{os.urandom(3).hex()}"


def time_of(run: str) -> datetime:
    return datetime.strptime(run.partition("-")[0], _STAMP).replace(tzinfo=UTC)


@dataclass(frozen=True)
class Run:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: Path) -> Self:
        try:
            stored = json.loads((path / MANIFEST).read_bytes())
            if stored["format_version"] <= FORMAT_VERSION:
                return cls(path, _checker(Manifest).validate_python(migrated(stored)))
        except _UNREADABLE:
            raise damaged(path / MANIFEST) from None
        raise InputError(
            f"{path} has format version {stored['format_version']}, and this charlm reads up to "
            f"version {FORMAT_VERSION}. Upgrade charlm."
        )

    @classmethod
    def salvage(cls, path: Path, despite: type[InputError] = DamageError) -> Self | None:
        with suppress(despite):
            return cls.open(path)
        return None

    @property
    def address(self) -> str:
        return f"{self.manifest.kind}/{self.manifest.dataset}/runs/{self.manifest.run}"

    def as_input(self, role: str) -> Input:
        return Input(
            role=role,
            address=self.address,
            content_hash=self.manifest.fingerprint,
            skipped_files=self.manifest.metrics.get("skipped_files", 0),
        )

    def checked[Shape](self, shape: type[Shape], part: Json) -> Shape:
        """A part of its manifest that only one kind of run has, as it should be."""
        try:
            return _checker(shape).validate_python(part)
        except ValidationError:
            raise damaged(self.path / MANIFEST) from None

    def showing(self, preview: list[dict[str, Json]]) -> Self:
        return replace(self, manifest=replace(self.manifest, preview=preview))

    def damaged_files(self) -> list[str]:
        """Those that are missing, or not of the size that was written."""
        found = storage_of(self.path).file_sizes(self.path)
        return sorted(name for name, size in self.manifest.files.items() if found.get(name) != size)

    def is_whole(self) -> bool:
        return not self.damaged_files()

    def whole(self) -> Self:
        """This run, or an error that names what it lacks."""
        for name in self.damaged_files():
            raise damaged(self.path / name)
        return self

    def files(self, folder: str) -> list[Path]:
        """The files of a table or another folder of the run, in row order."""
        names = (name.partition("/") for name in self.manifest.files)
        return [self.path / folder / Path(name).name for top, _, name in names if top == folder]

    def scan(self, table: str) -> pl.LazyFrame:
        return storage_of(self.path).scan(self._files_of(table))

    def read(self, table: str) -> pl.DataFrame:
        return read_files(self._files_of(table))

    def _files_of(self, table: str) -> list[Path]:
        if table not in self.manifest.tables:
            known = ", ".join(self.manifest.tables)
            raise InputError(f"{self.path} has no table {table!r}. Its tables: {known}.")
        return self.files(table)


def damaged(file: Path) -> DamageError:
    return DamageError(
        f"{file} is missing or damaged. Run its flow again, or go back to an earlier run with "
        "`charlm runs promote`."
    )


def footer_of(file: Path) -> pq.FileMetaData:
    with storage_of(file).open_to_read(file) as stream:
        return pq.read_metadata(stream)


def stored_bytes(files: list[Path], column: str) -> int:
    """About the size of a column's different values, without reading them."""
    groups = (f.row_group(n) for f in map(footer_of, files) for n in range(f.num_row_groups))
    chunks = (group.column(n) for group in groups for n in range(group.num_columns))
    return sum(chunk.total_uncompressed_size for chunk in chunks if chunk.path_in_schema == column)


def read_files(files: list[Path], columns: list[str] | None = None) -> pl.DataFrame:
    """A failure of the disk or the network comes out as such, which a scan would disguise."""

    def read(file: Path) -> pl.DataFrame:
        with storage_of(file).open_to_read(file) as stream:
            return pl.DataFrame(pq.ParquetFile(stream).read(columns, use_threads=False))

    return pl.concat(map(read, files))
