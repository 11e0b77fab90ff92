"""What a user calls a run -> that run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from charlm.errors import DamageError, InputError, s3_errors_translated
from charlm.runtime.workers import refuse_forked_process
from charlm.storage import location, output_root, storage_of
from charlm.store.dataset import NAME, POINTER, Dataset, datasets
from charlm.store.run import MANIFEST, RUN_ID, Run

Reference = str | Path | Mapping[str, Any]
"""A dataset's name, `NAME@RUN`, the path of a dataset or a run, or what a flow returned."""

_HOW_TO_MAKE = {
    "model": " Make one with `ngram_model --corpus`, or from an ARPA file with `--from-arpa`.",
    "name_model": " Make one with `train_names --names`.",
}


def as_address(reference: Any) -> Any:
    """A flow's result stands for its run. Anything else stays as it is."""
    return reference.get("path", reference) if isinstance(reference, Mapping) else reference


def find_run(kind: str, reference: Reference, out: str | Path | None = None) -> Run:
    root, text = output_root(out), str(as_address(reference))
    name, _, wanted = text.rpartition("@")
    with s3_errors_translated():
        run = _current_or_given(_candidates(kind, text, root))
        if run is None and name:
            found = (Dataset(path) for path in _candidates(kind, name, root))
            run = next((pick_run(d, wanted) for d in found if d.run_folders()), None)
        if run is None:
            raise _not_found(kind, text, root)
    if run.manifest.kind != kind:
        raise InputError(f"{text} holds {run.manifest.kind}, not {kind}.")
    return run


def pick_run(dataset: Dataset, wanted: str) -> Run:
    """By its id, or by as much of the id's start or end as tells it from the others."""
    folders = dataset.run_folders() if wanted else []
    found = [f for f in folders if f.name.startswith(wanted) or f.name.endswith(wanted)]
    if len(found) != 1:
        raise InputError(
            f"{dataset.address} has {len(found) or 'no'} runs that match {wanted!r}. "
            f"`charlm runs {dataset.address}` lists them."
        )
    return Run.open(found[0])


def scan(
    kind: str, dataset: Reference, table: str, *, out: str | Path | None = None
) -> pl.LazyFrame:
    """A table of a dataset's current run. It keeps reading that run when a newer one appears."""
    refuse_forked_process()
    return find_run(kind, dataset, out).whole().scan(table)


def _candidates(kind: str, text: str, root: Path) -> list[Path]:
    return [*([root / kind / text] if NAME.fullmatch(text) else []), location(text)]


def _current_or_given(candidates: list[Path]) -> Run | None:
    for path in candidates:
        dataset = Dataset(path)
        if pointer := dataset.pointer():
            return Run.open(path / "runs" / pointer.run)
        if (path / MANIFEST).exists() or (RUN_ID.match(path.name) and path.exists()):
            # Resolved, so that a run given as `…/current` stays the same while it is read.
            return Run.open(storage_of(path).real(path))
        if dataset.runs():
            raise DamageError(
                f"{path / POINTER} is missing or damaged. Run its flow again, or choose a run "
                "with `charlm runs promote`."
            )
    return None


def _not_found(kind: str, text: str, root: Path) -> InputError:
    advice = _HOW_TO_MAKE.get(kind, "")
    if location(text).is_file():
        return InputError(f"{text} is a file, not a {kind} dataset or run.{advice}")
    known = ", ".join(dataset.path.name for dataset in datasets(root, kind)) or "none"
    return InputError(f"No {kind} dataset {text!r} under {root}. Published there: {known}.{advice}")
