"""One execution of a flow: reuse or make each run, check it, publish it."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, field_validator

from charlm import __version__
from charlm.errors import InputError
from charlm.options import Options
from charlm.recipe import Recipe
from charlm.sources import Source, resolve
from charlm.store import novelty
from charlm.store.dataset import Dataset, checked_name, find_run, safe_name
from charlm.store.draft import Draft, Outcome
from charlm.store.gates import Gate
from charlm.store.paths import file_sizes, is_remote, output_root, remove
from charlm.store.retention import expendable
from charlm.store.run import FORMAT_VERSION, Manifest, Metrics, Run
from charlm.store.workspace import Workspace
from charlm.workers import Cluster, Workers, parse_size

Step = Callable[[str, Callable[[], Any]], Any]
"""Runs a named piece of work that is safe to try again."""


class JobOptions(Options):
    """Every flow"""

    out: Annotated[
        str | None,
        Field(description="Output root: a folder or s3://… (default: $CHARLM_OUT, else data)"),
    ] = None
    dataset: Annotated[
        str | None, Field(description="Name to publish under (default: the input's name)")
    ] = None
    force: Annotated[bool, Field(description="Run even when up to date")] = False
    keep: Annotated[
        int | None, Field(ge=1, description="Delete this dataset's runs beyond the newest N")
    ] = None
    expect: Annotated[
        list[str], Field(description="Publish only if a metric meets this, as in 'tokens>=1e6'")
    ] = Field(default=[])
    memory: Annotated[
        str | None, Field(description="Memory budget, as in 2GB (default: half the machine's)")
    ] = None
    scheduler: Annotated[
        str | None, Field(description="Address of a Dask scheduler to run the shards on")
    ] = None

    @field_validator("dataset", "memory", "expect")
    @classmethod
    def _readable(cls, value: Any, info: Any) -> Any:
        check = {"dataset": checked_name, "memory": parse_size, "expect": Gate.parse}
        for text in value if isinstance(value, list) else [value]:
            if text is not None:
                check[info.field_name](text)
        return value


@dataclass(frozen=True)
class Job:
    options: JobOptions
    workspace: Workspace
    workers: Workers
    step: Step
    requested: bool = True
    """False while a flow runs on the way to the one that was asked for."""
    reused: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    """What the summary should tell the user."""

    @classmethod
    @contextmanager
    def start(cls, options: JobOptions, step: Step, cluster: Cluster | None) -> Iterator["Job"]:
        workspace = Workspace(output_root(options.out))
        workers = replace(Workers.local(options.memory), cluster=cluster)
        with workspace.occupied():
            if cluster and not cluster.can_read([str(workspace.path)]):
                raise InputError(f"--out: not every Dask worker can reach {workspace.root}.")
            yield cls(options, workspace, workers, step)

    @property
    def root(self) -> Path:
        return self.workspace.root

    def upstream(self) -> "Job":
        return replace(self, requested=False)

    def fetch(self, address: str, sha256: str | None = None) -> Source:
        """Find or download a source, and hash its files."""
        return self.step("fetch", lambda: resolve(address, sha256=sha256, out=self.root))

    def open(self, kind: str, reference: str) -> Run:
        """A published run, which no `--keep` deletes while this job lives."""
        with self.workspace.lock():
            run = find_run(kind, reference, self.root)
            self.workspace.use(run.path)
        return run

    def dataset(self, recipe: Recipe) -> Dataset:
        if self.requested and self.options.dataset:
            return Dataset(self.root / recipe.kind / self.options.dataset)
        dataset = Dataset(self.root / recipe.kind / safe_name(recipe.name))
        owner = dataset.current()
        if owner is None or owner.manifest.origin == recipe.origin:
            return dataset
        suffix = hashlib.sha256(recipe.origin.encode()).hexdigest()[:6]
        return Dataset(dataset.path.with_name(f"{dataset.path.name}-{suffix}"))

    def earlier_shards(self, recipe: Recipe) -> list[Path]:
        """Shards to draw on: the newest like run's, and those that interrupted jobs finished."""
        if self.requested and self.options.force:
            return []
        shards = self.workspace.resumable_shards()
        with self.workspace.lock():
            for run in self.dataset(recipe).runs():
                if run.manifest.parameters == recipe.parameters and run.is_whole():
                    self.workspace.use(run.path)
                    return shards + run.files("shards")
        return shards

    def produce(self, recipe: Recipe, write: Callable[[Draft], Outcome]) -> Run:
        """The run that follows a recipe: an earlier one if there is one, or else `write`'s."""
        dataset = self.dataset(recipe)
        run = self._reuse(recipe, dataset)
        if run is None:
            run = self.step(f"write-{recipe.kind}", lambda: self._make(recipe, dataset, write))
        name = run.manifest.dataset
        if name != safe_name(recipe.name) and not (self.requested and self.options.dataset):
            taken = f"{recipe.kind}/{safe_name(recipe.name)}"
            self.notes.append(f"{taken} belongs to another address, so this one is {name}.")
        if self.requested and self.options.keep:
            with self.workspace.lock():
                in_use = self.workspace.in_use() | {run.address}
                for old in expendable(dataset, self.options.keep, self.root, in_use):
                    self.workspace.delete(old)
        return run

    def _reuse(self, recipe: Recipe, dataset: Dataset) -> Run | None:
        if not recipe.reusable or (self.requested and self.options.force):
            return None
        with self.workspace.lock():
            current = dataset.current()
            for run in [current, *dataset.runs()] if current else dataset.runs():
                if run.manifest.fingerprint == recipe.fingerprint and run.is_whole():
                    self.workspace.use(run.path)
                    metrics = self._checked(run.manifest.metrics, run.path, current)
                    self._promote(run, dataset)
                    self.reused.add(run.address)
                    return Run(run.path, replace(run.manifest, metrics=metrics))
        return None

    def _make(self, recipe: Recipe, dataset: Dataset, write: Callable[[Draft], Outcome]) -> Run:
        started, clock = datetime.now(UTC), time.perf_counter()
        draft = self.workspace.draft(dataset.path)
        outcome = write(draft)
        remove(draft.scratch)
        files = file_sizes(draft.path)
        tables = draft.tables(files)
        with self.workspace.lock():
            # Another address may have taken the default name meanwhile.
            if not is_remote(draft.path):
                dataset = self.dataset(recipe)
            manifest = Manifest(
                format_version=FORMAT_VERSION,
                charlm_version=__version__,
                kind=recipe.kind,
                dataset=dataset.path.name,
                run=draft.run,
                origin=recipe.origin,
                fingerprint=recipe.fingerprint,
                requested=self.requested,
                parameters=recipe.parameters,
                inputs=recipe.inputs,
                tables=tables,
                metrics=self._checked(outcome.metrics, draft.path, dataset.current()),
                preview=outcome.preview,
                timings={
                    "started": started.isoformat(),
                    "seconds": round(time.perf_counter() - clock, 3),
                },
                files=files,
            )
            run = self.workspace.commit(draft, manifest, dataset.path)
            self.workspace.use(run.path)
            self._promote(run, dataset)
        return run

    def _checked(self, metrics: Metrics, folder: Path, current: Run | None) -> Metrics:
        if "new_documents" in metrics:
            metrics = metrics | {"new_documents": novelty.new_documents(folder, current)}
        for condition in self.options.expect if self.requested else []:
            Gate.parse(condition).check(metrics)
        return metrics

    def _promote(self, run: Run, dataset: Dataset) -> None:
        """Make a run current, unless a later job or other options have the better claim."""
        pointer, current = dataset.pointer(), dataset.current()
        also_requested = pointer["also_requested"] if pointer else []
        if self.requested and not run.manifest.requested:
            also_requested = sorted({*also_requested, run.manifest.run})
        started = self.workspace.started
        if pointer and current:
            old, new = current.manifest, run.manifest
            refreshes = new.parameters == old.parameters and new.run != old.run
            if pointer["started"] > started or not (self.requested or refreshes):
                run, started = current, pointer["started"]
        dataset.point_to(run, started, also_requested)
