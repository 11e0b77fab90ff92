"""Where `--export` must not write: on or among a job's inputs, and inside a run."""

import re
from pathlib import Path

from charlm.errors import InputError
from charlm.sources import Source, resolve
from charlm.sources.locate.listing import matches
from charlm.storage import below, location, storage_of
from charlm.store import novelty
from charlm.store.run import MANIFEST, Run

_OWN_FOLDERS = ("runs", "current", "published")


def refuse_inside_runs(export: str, root: Path) -> None:
    target = _real(export)
    steps = below(target, _real(root)) or []
    in_this_store = steps[:1] == [".charlm"] or (len(steps) > 3 and steps[2] in _OWN_FOLDERS)
    runs = (folder for folder in target.parents if folder.parent.name == "runs")
    if in_this_store or any((folder / MANIFEST).exists() for folder in runs):
        raise InputError(
            f"--export: {export} lies among published runs, which never change. "
            "Choose a place outside the dataset's folder."
        )


def refuse_over_origin(export: str, run: Run) -> None:
    """A model's list or corpus is no input of a job that uses the model, but is as precious."""
    given = run.manifest.parameters.get("names") or run.manifest.parameters.get("corpus") or []
    addresses = given if isinstance(given, list) else [given]
    places = {str(location(export)), str(_real(export))}
    # Of the files in a folder or a glob, those that it has read are known by their content.
    starts = tuple(re.split(r"[*?\[]", address)[0] for address in addresses)
    is_among = any(place.startswith(starts) for place in places) and _real(export).is_file()
    if places & {*addresses} or (is_among and novelty.has_read_any(run, resolve(export))):
        raise InputError(
            f"--export: {run.manifest.dataset} was made from {export}. Choose another place."
        )


def refuse_among(export: str, source: Source, root: Path) -> None:
    """A new file in a source's folder would be read as input by the next job."""
    target = _real(export)
    if _overwrites(target, source):
        raise InputError(f"--export: {export} would overwrite an input. Choose another file.")
    _refuse_becoming_input(export, target, source, root)


def _refuse_becoming_input(export: str, target: Path, source: Source, root: Path) -> None:
    if not source.folder:
        return
    folder, outputs = _real(source.folder), _real(root)
    is_left_out = below(outputs, folder) and below(target, outputs)
    if not is_left_out and matches(below(target, folder) or [], source.pattern):
        raise InputError(
            f"--export: {export} would become part of the input {source.address}. "
            "Choose a place outside it."
        )


def refuse_copies_among(export: str, source: Source, other: Source | None, root: Path) -> None:
    """For a folder that is to get a copy of each of a source's files."""
    folder, sources = _real(export), [*(source.parts or [source])]
    sources += (other.parts or [other]) if other else []
    inputs = {_real(file.location) for own in sources for file in own.files}
    for copy in (folder / file.name for file in source.files):
        if ".." in (below(copy, folder) or [".."]):
            raise InputError(f"--export: {copy} lies outside {export}. Give its file another name.")
        if copy in inputs:
            raise InputError(f"--export: {copy} would overwrite an input. Choose another folder.")
        for own in sources:
            _refuse_becoming_input(export, copy, own, root)


def _overwrites(target: Path, source: Source) -> bool:
    return target.exists() and any(_real(file.location) == target for file in source.files)


def _real(address: str | Path) -> Path:
    return storage_of(address).real(location(address))
