"""The datasets under an output root, each with its runs."""

from dataclasses import dataclass

from charlm.errors import InputError
from charlm.report.kinds import KINDS, Kind
from charlm.store.dataset import Dataset, datasets
from charlm.store.manifest import Input
from charlm.store.run import Run, digest
from charlm.store.workspace import Workspace


@dataclass(frozen=True)
class Entry:
    name: str
    current: Run
    """The only run whose tables the report reads."""
    runs: list[Run]
    """Newest first, with `current` among them."""
    is_whole: bool

    @classmethod
    def of(cls, dataset: Dataset, current: Run) -> Entry:
        runs = {run.manifest.run: run for run in (*dataset.runs(), current)}
        newest_first = [runs[name] for name in sorted(runs, reverse=True)]
        return cls(dataset.path.name, current, newest_first, current.is_whole())

    @property
    def kind(self) -> Kind:
        return KINDS[self.current.manifest.kind]

    @property
    def address(self) -> str:
        return f"{self.current.manifest.kind}/{self.name}"

    @property
    def section(self) -> str:
        """The name of the corpus or the model that it belongs to."""
        inputs = self.current.manifest.inputs
        above = (i["address"].split("/")[1] for i in inputs if i["role"] == self.kind.under)
        return next(above, self.name)

    def as_input(self) -> Input:
        """The dataset stands for its runs: `--keep` takes a run's address for an upstream run."""
        runs = [run.manifest.run for run in (self.current, *self.runs)]
        content_hash = digest(self.address, runs, self.is_whole)
        return Input(role="dataset", address=self.address, content_hash=content_hash)


def take_inventory(workspace: Workspace, only: list[str]) -> list[Entry]:
    """Every dataset but the reports, or `only` some. No `--keep` deletes their current runs now."""
    found = [dataset for kind in KINDS for dataset in datasets(workspace.root, kind)]
    for address in sorted(set(only) - {dataset.address for dataset in found}):
        known = ", ".join(dataset.address for dataset in found) or "none"
        raise InputError(f"--only: there is no dataset {address}. There are: {known}.")
    found = [dataset for dataset in found if not only or dataset.address in only]
    with workspace.lock():
        current = {dataset: run for dataset in found if (run := dataset.current())}
        for run in current.values():
            workspace.use(run.path)
    if not current:
        raise InputError(
            f"Nothing is published under {workspace.root}. Give the --out that your flows wrote "
            "to, or run one first: charlm ngram_counts"
        )
    return [Entry.of(dataset, run) for dataset, run in current.items()]
