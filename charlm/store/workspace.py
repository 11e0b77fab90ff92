"""A job's own corner of the output root, and the clearing of those that dead jobs left.

OUT/.charlm/lock                   held briefly, to publish, claim or delete runs
OUT/.charlm/jobs/<job>/alive       held while the job lives
OUT/.charlm/jobs/<job>/using.json  the paths below OUT that nobody may delete meanwhile
OUT/.charlm/jobs/<job>/shards/     tokenized text, from which the next job can resume
OUT/.charlm/jobs/<job>/work/       drafts and spilled ranges
"""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from charlm.errors import InputError, s3_errors_translated
from charlm.storage.locks import Lock, lock_at
from charlm.storage.paths import (
    UNWRITABLE,
    children,
    file_sizes,
    flush_folders,
    is_remote,
    make_folder,
    remove,
    write_whole,
)
from charlm.store.dataset import Dataset
from charlm.store.draft import Draft
from charlm.store.run import MANIFEST, Manifest, Run, new_id


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.started = datetime.now(UTC)
        self.name = new_id(self.started)
        self.path = root / ".charlm" / "jobs" / self.name
        self.shards = self.path / "shards"
        self.earlier_jobs: list[str] = []
        """Those that were running when this one began."""
        self._using: list[str] = []
        self._locks: list[Lock] = []
        self._alive = ExitStack()

    def enter(self) -> None:
        try:
            with self.lock():
                # First of all, since the leftovers may be what fills the disk.
                self._clear_dead(keep_shards=True)
                self.earlier_jobs = [job.name for job in self._others(living=True)]
                self._alive.enter_context(self.holding(f"jobs/{self.name}/alive"))
        except UNWRITABLE as error:
            raise InputError(f"--out: cannot write to {self.root}: {error}") from None

    def leave(self, keep_resumable: bool, interrupted: bool = False) -> None:
        """Only an interrupted job leaves anything: its shards. Others' stay if `keep_resumable`."""
        # What cannot be cleared now is left to the next job, and is no reason to fail this one.
        with suppress(OSError), s3_errors_translated(), self._alive:
            self._clear(self.path, self._using, keep_shards=interrupted)
            with self.lock():
                self._alive.close()
                if not children(self.shards):
                    remove(self.path)
                if not keep_resumable:
                    self._clear_dead(keep_shards=False)

    def lock(self) -> AbstractContextManager[None]:
        """The store's lock."""
        return self.holding("lock")

    @contextmanager
    def holding(self, name: str) -> Iterator[None]:
        with lock_at(self.root / ".charlm" / name) as lock:
            self._locks.append(lock)
            try:
                yield
            finally:
                self._locks.remove(lock)

    def confirm(self) -> None:
        """Before publishing or deleting: raise if this job has lost any of its locks."""
        for lock in self._locks:
            lock.confirm()

    def use(self, path: Path) -> None:
        """Keep others from deleting a run or a dead job's shards. The caller holds the lock."""
        if is_remote(path) == is_remote(self.root) and path.is_relative_to(self.root):
            self._using.append(path.relative_to(self.root).as_posix())
            write_whole(self.path / "using.json", json.dumps(self._using).encode(), flush=False)

    def in_use(self) -> set[str]:
        """What other living jobs use. The caller holds the lock."""
        return {path for job in self._others(living=True) for path in _used_by(job)}

    def resumable_shards(self) -> list[Path]:
        """The shards that dead jobs, and this one's earlier attempts, finished."""
        with self.lock():
            dead = self._others(living=False)
            for job in dead:
                self.use(job)
        shards = (shard for job in (*dead, self.path) for shard in children(job / "shards"))
        return [shard for shard in shards if shard.suffix == ".arrow"]

    def draft(self, dataset: Dataset) -> Draft:
        with self.lock():
            self.confirm()
            run = dataset.next_run(self.name, self.started)
            # S3 cannot rename a folder, so there a run is written in place.
            in_place = dataset.path / "runs" / run
            self.use(in_place)
        path = in_place if is_remote(in_place) else self.path / "work" / run
        return Draft(run, make_folder(path), make_folder(self.path / "work" / f"{run}.scratch"))

    def commit(self, draft: Draft, manifest: Manifest, dataset: Path) -> Run:
        """Turn a draft into a run, in one step that either happens or does not."""
        self.confirm()
        if lost := manifest.files.items() - file_sizes(draft.path).items():
            raise OSError(f"{draft.path / min(lost)[0]} was lost before it could be published.")
        write_whole(draft.path / MANIFEST, manifest.to_json().encode())
        path = make_folder(dataset / "runs") / draft.run
        if not is_remote(path):
            flush_folders({(draft.path / name).parent for name in manifest.files} - {draft.path})
            draft.path.rename(path)
            flush_folders([path.parent, dataset, dataset.parent, self.root])
        self.use(path)
        return Run(path, manifest)

    def delete(self, run: Path) -> None:
        """Unpublish a run in one step; its files go with the workspace."""
        self.confirm()
        if is_remote(run):
            self.use(run)
            remove(run / MANIFEST)
        else:
            run.rename(make_folder(self.path / "work") / f"{new_id(self.started)}.deleted")

    def _others(self, living: bool) -> list[Path]:
        jobs = (job for job in children(self.path.parent) if job.name != self.name)
        return [job for job in jobs if lock_at(job / "alive").is_held() == living]

    def _clear_dead(self, keep_shards: bool) -> None:
        """The caller holds the lock."""
        dead = self._others(living=False)
        used = self.in_use() if dead else set()
        for job in dead:
            if f".charlm/jobs/{job.name}" not in used:
                self._clear(job, _used_by(job), keep_shards)
                if not children(job / "shards"):
                    remove(job)

    def _clear(self, job: Path, using: list[str], keep_shards: bool) -> None:
        remove(job / "work")
        if not keep_shards:
            remove(job / "shards")
        for used in using if is_remote(job) else ():
            if used.split("/")[-2:-1] == ["runs"] and not (self.root / used / MANIFEST).exists():
                remove(self.root / used)


def _used_by(job: Path) -> list[str]:
    try:
        return [str(path) for path in json.loads((job / "using.json").read_bytes())]
    except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
        return []
