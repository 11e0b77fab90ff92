"""All that a disk and a bucket do differently. The rest is in the methods of their paths."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import BinaryIO, Protocol, Self

import polars as pl


class Lock(Protocol):
    """It ends with the process that holds it."""

    def __enter__(self) -> Self: ...

    def __exit__(self, *error: object) -> None: ...

    def confirm(self) -> None:
        """Raise if this holder has lost the lock."""

    def is_held(self) -> bool:
        """By anyone."""


class Storage(Protocol):
    def path(self, address: str) -> Path: ...

    def real(self, path: Path) -> Path:
        """With links followed."""

    def open_to_read(self, path: Path) -> BinaryIO:
        """For reads at chosen offsets."""

    def scan(self, files: list[Path]) -> pl.LazyFrame: ...

    def file_sizes(self, folder: Path) -> dict[str, int]:
        """Of every file below a folder, by relative path."""

    def make_folder(self, folder: Path) -> Path: ...

    def write_whole(self, path: Path, content: bytes | memoryview, flush: bool = True) -> None:
        """The file appears complete or not at all; with `flush`, also after a power cut."""

    def creating(self, path: Path) -> AbstractContextManager[BinaryIO]:
        """For a large file that appears complete or not at all."""

    def flush(self, file: Path) -> None: ...

    def duplicate(self, source: Path, target: Path) -> None:
        """Give an immutable, flushed file a second name."""

    def remove(self, path: Path) -> None:
        """A file or a folder, if it is there."""

    def link(self, path: Path, target: str) -> None:
        """Point a link at a folder beside it, if there are links."""

    def link_target(self, path: Path) -> Path | None: ...

    def draft_folder(self, final: Path, aside: Path) -> Path:
        """Where to write a folder that must appear in one step."""

    def publish(self, draft: Path, final: Path) -> None:
        """Put such a folder in its place for good. Its last file has been written."""

    def withdraw(self, last_file: Path, aside: Path) -> None:
        """Undo that in one step. What is left to remove lies `aside` or where it was."""

    def lock(self, path: Path) -> Lock: ...
