"""`--keep`: which runs may go."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from charlm.errors import InputError
from charlm.store import derived
from charlm.store.dataset import Dataset, datasets
from charlm.store.run import Run
from charlm.store.workspace import Workspace


def apply(workspace: Workspace, published: Dataset | None, keep: int, produced: list[Run]) -> None:
    """After a job that `produced` some runs, and `published` the last of them or failed."""
    upstream = {Dataset(run.path.parent.parent).address for run in produced}
    upstream -= {published.address} if published else set()
    with workspace.lock():
        beyond = surplus(published, keep) if published else []
        in_use = workspace.in_use() | {run.address for run in produced}
        for old in expendable(workspace.root, beyond, upstream, in_use):
            workspace.delete(old)
    derived.sweep(workspace.root)


def surplus(dataset: Dataset, keep: int) -> list[Path]:
    """The runs that are older than the newest `keep` whole ones, and all damaged ones."""
    kept = {run.path for run in islice(filter(Run.is_whole, dataset.runs()), keep)}
    return [folder for folder in dataset.run_folders() if folder not in kept]


def expendable(root: Path, beyond: list[Path], upstream: set[str], in_use: set[str]) -> list[Path]:
    """Those runs `beyond` the limit that may go, then the upstream runs that nothing needs.

    These are looked for in the `upstream` datasets, and in those that a deleted run was made from.
    """
    folders: dict[str, Path] = {}
    inputs: dict[str, list[str]] = {}
    protected, wanted = set(in_use), set()
    for dataset in datasets(root):
        pointer = dataset.pointer()
        for folder in dataset.run_folders():
            address = f"{dataset.address}/runs/{folder.name}"
            folders[address] = folder
            run = Run.salvage(folder, InputError)  # A later format must not hold up other datasets.
            inputs[address] = [source["address"] for source in run.manifest.inputs] if run else []
            # A run that was copied or renamed by hand is not the one that its manifest names.
            if (pointer and folder.name == pointer.run) or (run and run.address != address):
                protected.add(address)
            asked_again = pointer and folder.name in pointer.also_requested
            if not run or run.manifest.requested or asked_again:
                wanted.add(address)

    going: list[Path] = []
    doomed = {address for address, folder in folders.items() if folder in beyond} - protected
    while True:
        going += [folders[address] for address in sorted(doomed)]
        upstream = upstream | _datasets_of(used for run in doomed for used in inputs.pop(run))
        needed = protected | wanted | {used for run in inputs.values() for used in run}
        doomed = {run for run in inputs.keys() - needed if _datasets_of([run]) <= upstream}
        if not doomed:
            return going


def _datasets_of(runs: Iterable[str]) -> set[str]:
    return {run.partition("/runs/")[0] for run in runs if "/runs/" in run}
