"""`--keep`: which runs may go."""

from pathlib import Path

from charlm.store.dataset import Dataset, datasets
from charlm.store.paths import children
from charlm.store.run import Run


def expendable(dataset: Dataset, keep: int, root: Path, in_use: set[str]) -> list[Run]:
    """The runs beyond the newest `keep`, then the upstream runs made only for them."""
    surplus = {run.address for run in dataset.runs()[keep:]}
    if not surplus:
        return []
    kinds = (folder.name for folder in children(root) if not folder.name.startswith("."))
    runs: dict[str, Run] = {}
    protected, wanted = set(in_use), set()
    for other in (found for kind in kinds for found in datasets(root, kind)):
        pointer = other.pointer()
        for run in other.runs():
            # A run that was copied or renamed by hand is not the one that its manifest names.
            if run.path != root / run.address:
                continue
            runs[run.address] = run
            if pointer and run.manifest.run == pointer["run"]:
                protected.add(run.address)
            if run.manifest.requested or (
                pointer and run.manifest.run in pointer["also_requested"]
            ):
                wanted.add(run.address)

    going = []
    while doomed := [runs.pop(address) for address in sorted(surplus & runs.keys() - protected)]:
        going += doomed
        surplus = _upstream(doomed) - _upstream(list(runs.values())) - wanted
    return going


def _upstream(runs: list[Run]) -> set[str]:
    return {source["address"] for run in runs for source in run.manifest.inputs}
