"""Where `--export` must not write: on or among a job's inputs, and inside a run."""

import os
from pathlib import Path

from charlm.errors import InputError
from charlm.sources import Source
from charlm.sources.locate.listing import matches
from charlm.storage.paths import is_remote, location
from charlm.store.run import MANIFEST

_OWN_FOLDERS = ("runs", "current", "published")


def refuse_inside_runs(export: str, root: Path) -> None:
    target = _real(export)
    below = _below(target, _real(root)) or []
    in_this_store = below[:1] == [".charlm"] or (len(below) > 3 and below[2] in _OWN_FOLDERS)
    runs = (folder for folder in target.parents if folder.parent.name == "runs")
    if in_this_store or any((folder / MANIFEST).exists() for folder in runs):
        raise InputError(
            f"--export: {export} lies among published runs, which never change. "
            "Choose a place outside the dataset's folder."
        )


def refuse_among(export: str, source: Source, root: Path) -> None:
    """A new file in a source's folder would be read as input by the next job."""
    target = _real(export)
    if _overwrites(target, source):
        raise InputError(f"--export: {export} would overwrite an input. Choose another file.")
    if not source.folder:
        return
    folder, outputs = _real(source.folder), _real(root)
    is_left_out = _below(outputs, folder) and _below(target, outputs)
    if not is_left_out and matches(_below(target, folder) or [], source.pattern):
        raise InputError(
            f"--export: {export} would become part of the input {source.address}. "
            "Choose a place outside it."
        )


def _overwrites(target: Path, source: Source) -> bool:
    if is_remote(target):
        return any(file.location == str(target) for file in source.files)
    local = (file.location for file in source.files if os.path.exists(file.location))  # noqa: PTH110
    return target.exists() and any(map(target.samefile, local))


def _real(address: str | Path) -> Path:
    path = location(address)
    return path if is_remote(path) else path.resolve()


def _below(path: Path, folder: Path) -> list[str] | None:
    """The steps from a folder down to a path, if it lies there."""
    if is_remote(path) != is_remote(folder) or path.parts[: len(folder.parts)] != folder.parts:
        return None
    return list(path.parts[len(folder.parts) :])
