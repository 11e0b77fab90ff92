"""A dataset: its runs, and the pointer to the current one."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import polars as pl

from charlm.errors import InputError
from charlm.store.paths import children, is_remote, location, output_root, write_whole
from charlm.store.run import MANIFEST, Run

POINTER = "current.json"
LONGEST_NAME = 60


class Pointer(TypedDict):
    run: str
    tables: dict[str, str]
    started: str
    """When the job that last chose this run began."""
    also_requested: list[str]
    """Runs that were made on the way, and later asked for in their own right."""


def safe_name(text: str) -> str:
    """A folder name that needs no quoting in a shell or a glob."""
    return re.sub(r"[^\w.-]+", "-", text)[:LONGEST_NAME].strip("._-") or "corpus"


def checked_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", name) or len(name.encode()) > 255:
        raise InputError(
            f"{name!r} cannot name a dataset. Use up to 255 letters, digits, '_', '-' and '.', "
            "and begin with a letter or digit."
        )
    return name


@dataclass(frozen=True)
class Dataset:
    path: Path

    def runs(self) -> list[Run]:
        """The published runs, newest first."""
        runs = []
        for folder in reversed(children(self.path / "runs")):
            # On S3 a run is written in place, and its manifest comes last.
            with suppress(FileNotFoundError, NotADirectoryError):
                runs.append(Run.open(folder))
        return runs

    def pointer(self) -> Pointer | None:
        try:
            return json.loads((self.path / POINTER).read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            return None

    def current(self) -> Run | None:
        pointer = self.pointer()
        with suppress(FileNotFoundError):
            return Run.open(self.path / "runs" / pointer["run"]) if pointer else None
        return None

    def point_to(self, run: Run, started: str, also_requested: list[str]) -> None:
        """Make a run current. The caller holds the store's lock."""
        inside = f"runs/{run.manifest.run}"
        if not is_remote(self.path):
            self._link_to(inside)
        tables = {name: f"{inside}/{t['path']}" for name, t in run.manifest.tables.items()}
        pointer = Pointer(
            run=run.manifest.run, tables=tables, started=started, also_requested=also_requested
        )
        write_whole(self.path / POINTER, json.dumps(pointer, indent=2).encode())

    def _link_to(self, inside: str) -> None:
        link = self.path / ".current.partial"
        link.unlink(missing_ok=True)
        try:
            link.symlink_to(inside, target_is_directory=True)
        except OSError:
            # Only a file system without links may go without: a stale link would mislead.
            if (self.path / "current").is_symlink():
                raise
            return
        if (self.path / "current").is_dir() and not (self.path / "current").is_symlink():
            link.unlink()
            raise InputError(f"{self.path / 'current'} is a copied folder, not a link. Delete it.")
        link.replace(self.path / "current")


def datasets(root: Path, kind: str) -> list[Dataset]:
    return [Dataset(path) for path in children(root / kind)]


def find_run(kind: str, reference: str | Path, out: str | Path | None = None) -> Run:
    """The run that a dataset's name under `out`, or the path of a dataset or a run, stands for."""
    root, text = output_root(out), str(reference)
    places = [location(text)]
    if re.fullmatch(r"\w[\w.-]*", text):
        places.insert(0, root / kind / text)
    for place in places:
        run = Dataset(place).current()
        if run is None and (place / MANIFEST).exists():
            # Resolved, so that a run given as `…/current` stays the same while it is read.
            run = Run.open(place if is_remote(place) else place.resolve())
        if run and run.manifest.kind != kind:
            raise InputError(f"{text} holds {run.manifest.kind}, not {kind}.")
        if run:
            return run
    known = ", ".join(dataset.path.name for dataset in datasets(root, kind)) or "none"
    raise InputError(f"No {kind} dataset {text!r} under {root}. Published there: {known}.")


def scan(kind: str, dataset: str, table: str, *, out: str | Path | None = None) -> pl.LazyFrame:
    """A table of a dataset's current run. It keeps reading that run when a newer one appears."""
    return find_run(kind, dataset, out).scan(table)
