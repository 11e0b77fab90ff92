"""Every name that a dataset ever published, for `--never-repeat`.

    OUT/names/<dataset>/published/<run id>.parquet

An entry is written before its run is published, and `--keep` leaves it alone. So a crash can waste
names, but never repeat them.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from charlm.errors import GateError
from charlm.names.tables import GENERATED
from charlm.store import locks
from charlm.store.dataset import Dataset
from charlm.store.draft import Draft
from charlm.store.paths import children, duplicate, remove
from charlm.store.run import scan_files


@dataclass
class Ledger:
    folder: Path
    added: list[Path] = field(default_factory=list)

    def names(self) -> pl.Series:
        files = [file for file in children(self.folder) if file.suffix == ".parquet"]
        if not files:
            return pl.Series("name", [], pl.String)
        return scan_files(files).select("name").collect().to_series()

    def record(self, draft: Draft) -> None:
        (table,) = children(draft.path / GENERATED.name)
        self.added.append(self.folder / f"{draft.run}.parquet")
        duplicate(table, self.added[-1])


@contextmanager
def open_ledger(root: Path, find_dataset: Callable[[], Dataset]) -> Iterator[Ledger]:
    """The runs of one dataset take turns, so that each knows the names of all before it."""
    while True:
        dataset = find_dataset()
        with locks.hold(root / ".charlm" / "ledgers" / dataset.path.name):
            # While this run waited, another address may have taken the default name.
            if find_dataset() != dataset:
                continue
            ledger = Ledger(dataset.path / "published")
            try:
                yield ledger
            except GateError:
                for entry in ledger.added:
                    remove(entry)
                raise
            return
