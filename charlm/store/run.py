"""A published run: an immutable folder of tables, described by its manifest."""

import json
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Self, TypedDict

import polars as pl
import pyarrow.parquet as pq

from charlm.errors import InputError
from charlm.store.paths import file_sizes, is_remote, open_to_read

FORMAT_VERSION = 1
MANIFEST = "manifest.json"

Json = Any
Metrics = dict[str, Json]


class Input(TypedDict):
    """What a run was made from. For another run, `address` is its path below the output root."""

    role: str
    address: str
    content_hash: str


class TableFacts(TypedDict):
    path: str
    rows: int


@dataclass(frozen=True)
class Manifest:
    format_version: int
    charlm_version: str
    kind: str
    dataset: str
    run: str
    origin: str
    """The address that the data first came from, which owns the dataset's default name."""
    fingerprint: str
    """Equal for runs that hold the same rows."""
    requested: bool
    """False for a run that was made on the way to another."""
    parameters: dict[str, Json]
    inputs: list[Input]
    tables: dict[str, TableFacts]
    metrics: Metrics
    preview: list[dict[str, Json]]
    timings: dict[str, Json]
    files: dict[str, int]

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=2)


@dataclass(frozen=True)
class Run:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: Path) -> Self:
        try:
            stored = json.loads((path / MANIFEST).read_bytes())
            if stored["format_version"] <= FORMAT_VERSION:
                return cls(path, Manifest(**{f.name: stored[f.name] for f in fields(Manifest)}))
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{path / MANIFEST} is damaged. Delete that run.") from None
        raise InputError(
            f"{path} has format version {stored['format_version']}, and this charlm reads up to "
            f"version {FORMAT_VERSION}. Upgrade charlm."
        )

    @property
    def address(self) -> str:
        return f"{self.manifest.kind}/{self.manifest.dataset}/runs/{self.manifest.run}"

    def as_input(self, role: str) -> Input:
        return Input(role=role, address=self.address, content_hash=self.manifest.fingerprint)

    def is_whole(self) -> bool:
        return self.manifest.files.items() <= file_sizes(self.path).items()

    def files(self, folder: str) -> list[Path]:
        """The files of a table or another folder of the run, in row order."""
        names = (name.partition("/") for name in self.manifest.files)
        return [self.path / folder / Path(name).name for top, _, name in names if top == folder]

    def scan(self, table: str) -> pl.LazyFrame:
        if table not in self.manifest.tables:
            known = ", ".join(self.manifest.tables)
            raise InputError(f"{self.path} has no table {table!r}. Its tables: {known}.")
        return scan_files(self.files(table))

    def read(self, table: str) -> pl.DataFrame:
        return self.scan(table).collect()


def footer_of(file: Path) -> pq.FileMetaData:
    with open_to_read(file) as stream:
        return pq.read_metadata(stream)


def scan_files(files: list[Path]) -> pl.LazyFrame:
    if not is_remote(files[0]):
        return pl.scan_parquet(files, glob=False, hive_partitioning=False)
    import pyarrow.dataset

    # Through fsspec, so that reading finds the same endpoint and credentials as writing.
    keys = [str(file).removeprefix("s3://") for file in files]
    bucket = files[0].fs  # type: ignore[attr-defined]
    return pl.scan_pyarrow_dataset(pyarrow.dataset.dataset(keys, filesystem=bucket))
