"""A dataset: its runs, and the pointer to the current one."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from charlm.errors import InputError
from charlm.storage import children, storage_of
from charlm.store.run import MANIFEST, RUN_ID, Run, new_id, time_of

POINTER = "current.json"
LONGEST_NAME = 60
NAME = re.compile(r"\w[\w.-]*")


@dataclass(frozen=True)
class Pointer:
    run: str
    overtakes: Sequence[str] = ()
    """The jobs that began before the one that chose this run, and were still going."""
    also_requested: Sequence[str] = ()
    """Runs that were made on the way, and later asked for in their own right."""
    promoted: bool = False
    """Whether it was chosen by `charlm runs promote`."""


def safe_name(text: str) -> str:
    """A folder name that needs no quoting in a shell or a glob."""
    return re.sub(r"[^\w.-]+", "-", text)[:LONGEST_NAME].strip("._-") or "corpus"


def checked_name(name: str) -> str:
    if not NAME.fullmatch(name) or len(name.encode()) > 255:
        raise InputError(
            f"{name!r} cannot name a dataset. Use up to 255 letters, digits, '_', '-' and '.', "
            "and begin with a letter or digit."
        )
    return name


@dataclass(frozen=True)
class Dataset:
    path: Path

    @property
    def address(self) -> str:
        return f"{self.path.parent.name}/{self.path.name}"

    def run_folders(self) -> list[Path]:
        """Newest first. Among them are damaged runs and, on S3, drafts."""
        return [path for path in reversed(children(self.path / "runs")) if RUN_ID.match(path.name)]

    def runs(self) -> list[Run]:
        """The runs whose manifests can be read, newest first."""
        return [run for folder in self.run_folders() if (run := Run.salvage(folder))]

    def pointer(self) -> Pointer | None:
        """Where `current.json` is damaged, the link `current` stands in for it."""
        with suppress(FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
            stored = json.loads((self.path / POINTER).read_bytes())
            known = {name: stored[name] for name in Pointer.__annotations__ if name in stored}
            if RUN_ID.match(known["run"]):
                return Pointer(**known)
        target = storage_of(self.path).link_target(self.path / "current")
        return Pointer(target.name) if target else None

    def current(self) -> Run | None:
        """Nothing if there is none, or its manifest cannot be read."""
        pointer = self.pointer()
        return Run.salvage(self.path / "runs" / pointer.run) if pointer else None

    def latest(self) -> Run | None:
        """The current run or, failing that, the newest: it tells whose the dataset is."""
        return self.current() or next(iter(self.runs()), None)

    def next_run(self, job: str, started: datetime) -> str:
        """An id from the job's start, but after those of earlier jobs whose clocks were ahead."""
        run, pointer = new_id(started), self.pointer()
        if pointer and job in pointer.overtakes:
            return run
        for folder in self.run_folders():
            if folder.name > run and (folder / MANIFEST).exists():
                return new_id(time_of(folder.name) + timedelta(microseconds=1))
        return run

    def point_to(self, run: Run, pointer: Pointer) -> None:
        """Make a run current. The caller holds the store's lock."""
        inside = f"runs/{run.path.name}"
        storage = storage_of(self.path)
        storage.link(self.path / "current", inside)
        tables = {name: f"{inside}/{t['path']}" for name, t in run.manifest.tables.items()}
        content = {"run": pointer.run, "tables": tables} | vars(pointer)
        storage.write_whole(self.path / POINTER, json.dumps(content, indent=2).encode())


def datasets(root: Path, kind: str = "") -> list[Dataset]:
    """Those of one kind, or of every kind."""
    kinds = [root / kind] if kind else [k for k in children(root) if NAME.fullmatch(k.name)]
    return [Dataset(path) for k in kinds for path in children(k) if NAME.fullmatch(path.name)]
