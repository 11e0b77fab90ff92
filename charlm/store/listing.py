"""What `charlm runs` tells of datasets and their runs."""

from charlm.errors import InputError
from charlm.store.dataset import Dataset
from charlm.store.manifest import Json
from charlm.store.run import Run

Row = dict[str, Json]


def describe_dataset(dataset: Dataset) -> Row | None:
    """Nothing for a folder without runs."""
    runs = describe_runs(dataset)
    if not runs:
        return None
    current = next((run for run in runs if run["current"]), {})
    return {
        "dataset": dataset.address,
        "runs": len(runs),
        "bytes": sum(run["bytes"] for run in runs),
        "current": current.get("run"),
        "time": current.get("time"),
        "metrics": current.get("metrics", {}),
        "problem": current.get("problem", "No run is current."),
    }


def describe_runs(dataset: Dataset) -> list[Row]:
    """Newest first."""
    pointer, rows = dataset.pointer(), []
    for folder in dataset.run_folders():
        row: Row = {"run": folder.name, "current": bool(pointer and pointer.run == folder.name)}
        row |= {"path": str(folder), "time": None, "bytes": 0, "metrics": {}, "problem": None}
        try:
            run = Run.open(folder)
            row["time"] = run.manifest.timings["started"]
            row["bytes"] = sum(run.manifest.files.values())
            row["metrics"] = run.manifest.metrics
            run.whole()
        except InputError as error:
            row["problem"] = str(error)
        rows.append(row)
    return rows
