"""Which run is current.

1. A job yields to one that began later and has already chosen. No clock decides which began later:
   that is the job which found the other running.
2. Otherwise, the run that a job was asked for becomes current.
3. A run made on the way becomes current only in place of a damaged one, or as the same thing from
   newer input. It never displaces a run that an operator promoted.
"""

from dataclasses import replace

from charlm.store.dataset import Dataset, Pointer
from charlm.store.run import Run
from charlm.store.workspace import Workspace


def offer(run: Run, dataset: Dataset, workspace: Workspace, requested: bool) -> None:
    """Make a job's run current, if the rules let it. The caller holds the store's lock."""
    pointer, current = dataset.pointer(), dataset.current()
    chosen = _choosing(run, pointer, workspace, requested)
    if pointer and current and current.is_whole():
        overtaken = workspace.name in pointer.overtakes
        if overtaken or not (requested or (_refreshes(run, current) and not pointer.promoted)):
            run, chosen = current, replace(pointer, also_requested=chosen.also_requested)
    workspace.confirm()
    dataset.point_to(run, chosen)


def promote(run: Run, dataset: Dataset, workspace: Workspace) -> None:
    """Make a run current for an operator. The caller holds the store's lock."""
    chosen = _choosing(run, dataset.pointer(), workspace, requested=True)
    workspace.confirm()
    dataset.point_to(run.whole(), replace(chosen, promoted=True))


def _choosing(run: Run, before: Pointer | None, workspace: Workspace, requested: bool) -> Pointer:
    also_requested = set(before.also_requested if before else ())
    if requested and not run.manifest.requested:
        also_requested.add(run.path.name)
    return Pointer(run.path.name, workspace.earlier_jobs, sorted(also_requested))


def _refreshes(run: Run, current: Run) -> bool:
    # An earlier release knew fewer options, so only those that it recorded can differ.
    same_options = current.manifest.parameters.items() <= run.manifest.parameters.items()
    return same_options and run.path != current.path
