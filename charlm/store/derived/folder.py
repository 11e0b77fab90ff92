"""One run's folder in the cache."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock

from charlm.sources.locate.local import cache_folder
from charlm.storage import children, location
from charlm.store.run import digest


@dataclass(frozen=True)
class CacheFolder:
    path: Path

    @classmethod
    def of(cls, run: Path) -> Self:
        """Each release has its own, so what they hold can change freely."""
        return cls(_folder() / f"{digest(str(run.parent))[:16]}-{digest(run.name)[:16]}")

    @classmethod
    def all(cls) -> list[Self]:
        return [cls(path) for path in children(_folder()) if path.is_dir()]

    @property
    def dataset(self) -> str:
        return self.path.name.partition("-")[0]

    def lock(self) -> FileLock:
        """The folders share sixteen locks, since no lock's file can be deleted safely."""
        return FileLock(self.path.with_name(f"{self.path.name[-1]}.lock"))

    def create(self, run: Path) -> None:
        self.path.mkdir(0o700, exist_ok=True)  # It tells as much as the run, which may be private.
        (self.path / "run").write_bytes(os.fsencode(str(run)))

    def run(self) -> Path:
        return location(os.fsdecode((self.path / "run").read_bytes()))

    def touch(self) -> None:
        with suppress(OSError):  # A cache that cannot be written still serves.
            os.utime(self.path / "run")

    def last_used(self) -> float:
        with suppress(OSError):
            return (self.path / "run").stat().st_mtime
        return 0


def _folder() -> Path:
    return cache_folder() / "derived"
