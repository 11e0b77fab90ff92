"""Every name that a dataset ever published, for `--never-repeat`.

    OUT/names/<dataset>/published/<run id>.parquet
    OUT/names/<dataset>/published/entries.json       their names, so that a lost one is missed

An entry is written before its run is published, and `--keep` leaves it alone. So a crash can waste
names, but never repeat them.
"""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
import pyarrow as pa

from charlm.errors import DamageError, GateError
from charlm.names.tables import GENERATED
from charlm.storage import children, storage_of
from charlm.store.dataset import Dataset
from charlm.store.draft import Draft
from charlm.store.run import read_files
from charlm.store.workspace import Workspace

INDEX = "entries.json"


@dataclass
class Ledger:
    folder: Path
    added: list[str] = field(default_factory=list)

    def names(self) -> pl.Series:
        parts = [self._read(self.folder / entry) for entry in sorted(self._entries())]
        return pl.concat([pl.Series("name", [], pl.String), *parts])

    def record(self, draft: Draft) -> None:
        (table,) = draft.files(GENERATED.name)
        self.added.append(f"{draft.run}.parquet")
        # A copy, so that damage to the run leaves the record whole.
        storage_of(self.folder).write_whole(self.folder / self.added[-1], table.read_bytes())
        self._index(self._entries())

    def take_back(self) -> None:
        if self.added:
            self._index(self._entries() - set(self.added))
        for entry in self.added:
            storage_of(self.folder).remove(self.folder / entry)

    def _entries(self) -> set[str]:
        found = {file.name for file in children(self.folder) if file.suffix == ".parquet"}
        with suppress(FileNotFoundError, ValueError):
            found.update(json.loads((self.folder / INDEX).read_bytes()))
        return {entry for entry in found if not entry.startswith(".")}

    def _index(self, entries: set[str]) -> None:
        content = json.dumps(sorted(entries)).encode()
        storage_of(self.folder).write_whole(self.folder / INDEX, content)

    def _read(self, entry: Path) -> pl.Series:
        try:
            return read_files([entry], ["name"]).to_series()
        except FileNotFoundError, pa.ArrowInvalid:
            raise DamageError(
                f"{entry} is missing or damaged, so --never-repeat cannot know the names in it. "
                f"Restore it. To do without them, delete it and {INDEX} beside it."
            ) from None


@contextmanager
def open_ledger(workspace: Workspace, find_dataset: Callable[[], Dataset]) -> Iterator[Ledger]:
    """The runs of one dataset take turns, so that each knows the names of all before it."""
    while True:
        dataset = find_dataset()
        with workspace.holding(f"ledgers/{dataset.path.name}"):
            # While this run waited, another input may have taken the default name.
            if find_dataset() != dataset:
                continue
            ledger = Ledger(dataset.path / "published")
            try:
                yield ledger
            except GateError:
                ledger.take_back()
                raise
            return
