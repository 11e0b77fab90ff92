"""A job's own corner of the output root, and the clearing of those that dead jobs left.

OUT/.charlm/lock                   held briefly, to publish, claim or delete runs
OUT/.charlm/jobs/<job>/alive       held while the job lives
OUT/.charlm/jobs/<job>/using.json  the paths below OUT that nobody may delete meanwhile
OUT/.charlm/jobs/<job>/resumable/  finished pieces of work, from which the next job can go on
OUT/.charlm/jobs/<job>/work/       drafts and spilled ranges
"""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from charlm.errors import InputError, s3_errors_translated
from charlm.storage import UNWRITABLE, below, children, storage_of
from charlm.storage.interface import Lock
from charlm.store.dataset import Dataset
from charlm.store.draft import Draft
from charlm.store.manifest import Manifest
from charlm.store.run import MANIFEST, Run, new_id

Claims = dict[str, bool]
"""Paths below the root, and whether each is the job's to remove unless it has a manifest."""


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.storage = storage_of(root)
        self.started = datetime.now(UTC)
        self.name = new_id(self.started)
        self.path = root / ".charlm" / "jobs" / self.name
        self.resumable = self.path / "resumable"
        self.earlier_jobs: list[str] = []
        """Those that were running when this one began."""
        self._claims: Claims = {}
        self._locks: list[Lock] = []
        self._alive = ExitStack()

    def enter(self) -> None:
        try:
            with self.lock():
                # First of all, since the leftovers may be what fills the disk.
                self._clear_dead(keep_resumable=True)
                self.started = datetime.now(UTC)  # So that runs sort as their jobs entered.
                self.earlier_jobs = [job.name for job in self._others(living=True)]
                self._alive.enter_context(self.holding(f"jobs/{self.name}/alive"))
        except UNWRITABLE as error:
            raise InputError(f"--out: cannot write to {self.root}: {error}") from None

    def leave(self, keep_resumable: bool, interrupted: bool = False) -> None:
        """Only an interrupted job leaves its resumable work. Others' stays if `keep_resumable`."""
        # What cannot be cleared now is left to the next job, and is no reason to fail this one.
        with suppress(OSError), s3_errors_translated(), self._alive:
            self._clear(self.path, self._claims, keep_resumable=interrupted)
            with self.lock():
                self._alive.close()
                if not children(self.resumable):
                    self.storage.remove(self.path)
                if not keep_resumable:
                    self._clear_dead(keep_resumable=False)

    def lock(self) -> AbstractContextManager[None]:
        """The store's lock."""
        return self.holding("lock")

    @contextmanager
    def holding(self, name: str) -> Iterator[None]:
        with self.storage.lock(self.root / ".charlm" / name) as lock:
            self._locks.append(lock)
            try:
                yield
            finally:
                self._locks.remove(lock)

    def confirm(self) -> None:
        """Before publishing or deleting: raise if this job has lost any of its locks."""
        for lock in self._locks:
            lock.confirm()

    def use(self, path: Path, disposable: bool = False) -> None:
        """Keep others from deleting a run or a dead job's work. The caller holds the lock."""
        if steps := below(path, self.root):
            self._claims["/".join(steps)] = disposable
            claims = json.dumps(self._claims).encode()
            self.storage.write_whole(self.path / "using.json", claims, flush=False)

    def in_use(self) -> set[str]:
        """What other living jobs use. The caller holds the lock."""
        return {path for job in self._others(living=True) for path in _claims_of(job)}

    def resumable_files(self) -> list[Path]:
        """What dead jobs, and this one's earlier attempts, finished."""
        with self.lock():
            dead = self._others(living=False)
            for job in dead:
                self.use(job)
        files = (file for job in (*dead, self.path) for file in children(job / "resumable"))
        return [file for file in files if not file.name.startswith(".")]

    def draft(self, dataset: Dataset) -> Draft:
        with self.lock():
            self.confirm()
            run = dataset.next_run(self.name, self.started)
            path = self.storage.draft_folder(dataset.path / "runs" / run, self.path / "work" / run)
            self.use(path, disposable=True)
        return Draft(run, path, self.storage.make_folder(self.path / "work" / f"{run}.scratch"))

    def commit(self, draft: Draft, manifest: Manifest, dataset: Path) -> Run:
        """Turn a draft into a run, in one step that either happens or does not."""
        self.confirm()
        for name in Run(draft.path, manifest).damaged_files():
            raise OSError(f"{draft.path / name} was lost before it could be published.")
        self.storage.write_whole(draft.path / MANIFEST, manifest.to_json().encode())
        path = dataset / "runs" / draft.run
        self.storage.publish(draft.path, path)
        self.use(path)
        return Run(path, manifest)

    def delete(self, run: Path) -> None:
        """Unpublish a run in one step; its files go with the workspace."""
        self.confirm()
        self.use(run, disposable=True)
        self.storage.withdraw(run / MANIFEST, self.path / "work" / new_id(self.started))

    def _others(self, living: bool) -> list[Path]:
        jobs = (job for job in children(self.path.parent) if job.name != self.name)
        return [job for job in jobs if self.storage.lock(job / "alive").is_held() == living]

    def _clear_dead(self, keep_resumable: bool) -> None:
        """The caller holds the lock."""
        dead = self._others(living=False)
        used = self.in_use() if dead else set()
        for job in dead:
            if f".charlm/jobs/{job.name}" not in used:
                self._clear(job, _claims_of(job), keep_resumable)
                if not children(job / "resumable"):
                    self.storage.remove(job)

    def _clear(self, job: Path, claims: Claims, keep_resumable: bool) -> None:
        self.storage.remove(job / "work")
        if not keep_resumable:
            self.storage.remove(job / "resumable")
        for path, disposable in claims.items():
            if disposable and "/runs/" in path and not (self.root / path / MANIFEST).exists():
                self.storage.remove(self.root / path)


def _claims_of(job: Path) -> Claims:
    try:
        return dict(json.loads((job / "using.json").read_bytes()))
    except FileNotFoundError, NotADirectoryError, ValueError, TypeError:
        return {}
