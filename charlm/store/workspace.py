"""A job's own corner of the output root, and the clearing of those that dead jobs left.

OUT/.charlm/lock                   held briefly, to publish, claim or delete runs
OUT/.charlm/jobs/<job>/alive       held while the job lives
OUT/.charlm/jobs/<job>/using.json  the paths below OUT that nobody may delete meanwhile
OUT/.charlm/jobs/<job>/shards/     tokenized text, from which the next job can resume
OUT/.charlm/jobs/<job>/work/       drafts and spilled ranges
"""

import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from charlm.errors import InputError
from charlm.store import locks
from charlm.store.draft import Draft
from charlm.store.paths import (
    children,
    is_remote,
    make_folder,
    remove,
    unreachable_errors,
    write_whole,
)
from charlm.store.run import MANIFEST, Manifest, Run


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.started = datetime.now(UTC).strftime("%Y%m%dT%H%M%S.%fZ")
        self.path = root / ".charlm" / "jobs" / self._new_id()
        self.shards = self.path / "shards"
        self._using: list[str] = []

    def _new_id(self) -> str:
        return f"{self.started}-{os.urandom(3).hex()}"

    def lock(self) -> AbstractContextManager[object]:
        return locks.hold(self.root / ".charlm" / "lock")

    @contextmanager
    def occupied(self) -> Iterator[None]:
        """Live in the workspace. Only an interrupted job leaves anything: its shards."""
        with self._alive():
            try:
                yield
            except BaseException as error:
                with suppress(OSError):
                    self._clear(self.path, keep_shards=not isinstance(error, Exception))
                raise
            self._clear(self.path, keep_shards=False)
        self._clear_dead(keep_shards=False)

    @contextmanager
    def _alive(self) -> Iterator[None]:
        try:
            # First of all, since the leftovers may be what fills the disk.
            self._clear_dead(keep_shards=True)
            with self.lock():
                alive = locks.hold(self.path / "alive")
                alive.__enter__()
        except unreachable_errors(self.root) as error:
            raise InputError(f"--out: cannot write to {self.root}: {error}") from None
        try:
            yield
        finally:
            with self.lock():
                alive.__exit__(None, None, None)
                if not children(self.shards):
                    remove(self.path)

    def use(self, path: Path) -> None:
        """Keep others from deleting a run or a dead job's shards. The caller holds the lock."""
        if is_remote(path) == is_remote(self.root) and path.is_relative_to(self.root):
            self._using.append(path.relative_to(self.root).as_posix())
            write_whole(self.path / "using.json", json.dumps(self._using).encode())

    def in_use(self) -> set[str]:
        """What other living jobs use. The caller holds the lock."""
        living = (job for job in self._others() if locks.is_held(job / "alive"))
        return {path for job in living for path in _used_by(job)}

    def resumable_shards(self) -> list[Path]:
        """The shards that dead jobs, and this one's earlier attempts, finished."""
        with self.lock():
            dead = [job for job in self._others() if not locks.is_held(job / "alive")]
            for job in dead:
                self.use(job)
        shards = (shard for job in (*dead, self.path) for shard in children(job / "shards"))
        return [shard for shard in shards if shard.suffix == ".arrow"]

    def draft(self, dataset: Path) -> Draft:
        run = self._new_id()
        scratch = make_folder(self.path / "work" / f"{run}.scratch")
        with self.lock():
            self.use(dataset / "runs" / run)
        # S3 cannot rename a folder, so there a run is written in place.
        path = dataset / "runs" / run if is_remote(dataset) else self.path / "work" / run
        return Draft(run, make_folder(path), scratch)

    def commit(self, draft: Draft, manifest: Manifest, dataset: Path) -> Run:
        """Turn a draft into a run, in one step that either happens or does not."""
        write_whole(draft.path / MANIFEST, manifest.to_json().encode())
        path = make_folder(dataset / "runs") / draft.run
        if not is_remote(path):
            draft.path.rename(path)
        return Run(path, manifest)

    def delete(self, run: Run) -> None:
        """Unpublish a run in one step; its files go with the workspace."""
        if is_remote(run.path):
            self.use(run.path)
            remove(run.path / MANIFEST)
        else:
            run.path.rename(make_folder(self.path / "work") / f"{run.manifest.run}.deleted")

    def _others(self) -> list[Path]:
        return [job for job in children(self.path.parent) if job.name != self.path.name]

    def _clear_dead(self, keep_shards: bool) -> None:
        with self.lock():
            used = self.in_use()
            for job in self._others():
                if f".charlm/jobs/{job.name}" not in used and not locks.is_held(job / "alive"):
                    self._clear(job, keep_shards)
                    if not children(job / "shards"):
                        remove(job)

    def _clear(self, job: Path, keep_shards: bool) -> None:
        remove(job / "work")
        if not keep_shards:
            remove(job / "shards")
        for used in _used_by(job):
            if used.split("/")[-2:-1] == ["runs"] and not (self.root / used / MANIFEST).exists():
                remove(self.root / used)


def _used_by(job: Path) -> list[str]:
    try:
        return json.loads((job / "using.json").read_bytes())
    except FileNotFoundError:
        return []
