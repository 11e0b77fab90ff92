"""One execution of a flow: reuse or make each run, check it, publish it."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from charlm import __version__
from charlm.errors import GateError, InputError, s3_errors_translated
from charlm.jobs.export import export
from charlm.jobs.export_guard import refuse_among, refuse_inside_runs, refuse_over_origin
from charlm.jobs.gates import Gate
from charlm.jobs.naming import default_dataset
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.runtime.workers import Cluster, Workers
from charlm.sources import Source, combined, resolve
from charlm.storage import below, output_root
from charlm.store import novelty, promotion, receipts, retention
from charlm.store.dataset import Dataset, safe_name
from charlm.store.draft import Draft, Outcome, tables_in
from charlm.store.finding import find_run
from charlm.store.manifest import Manifest, Metrics
from charlm.store.run import FORMAT_VERSION, Run
from charlm.store.workspace import Workspace
from charlm.tokens.sharding import EarlierWork

Step = Callable[[str, Callable[[], Any]], Any]
"""Runs a named piece of work that is safe to try again."""
Write = Callable[[Draft], Outcome]


@dataclass(frozen=True)
class Job:
    kind: str
    """Of the run that was asked for."""
    options: JobOptions
    workspace: Workspace
    workers: Workers
    runner: Step
    requested: bool = True
    """False while a flow runs on the way to the one that was asked for."""
    produced: list[Run] = field(default_factory=list)
    reused: set[str] = field(default_factory=set)
    displaced: list[Run] = field(default_factory=list)
    """The run that was current before the one that was asked for."""
    notes: list[str] = field(default_factory=list)
    """What the summary should tell the user."""

    @classmethod
    @contextmanager
    def start(
        cls, kind: str, options: JobOptions, step: Step, cluster: Cluster | None
    ) -> Iterator[Job]:
        workspace, workers = Workspace(output_root(options.out)), Workers.local(options.memory)
        job = cls(kind, options, workspace, replace(workers, cluster=cluster), step)
        job.step("open-store", workspace.enter)
        try:
            with s3_errors_translated():
                if job.export_path:
                    refuse_inside_runs(job.export_path, job.root)
                if cluster and not cluster.can_read([str(workspace.path)]):
                    raise InputError(f"--out: not every Dask worker can reach {job.root}.")
                yield job
        except BaseException as ending:
            workspace.leave(keep_resumable=True, interrupted=not isinstance(ending, Exception))
            raise
        workspace.leave(keep_resumable=False)

    @property
    def root(self) -> Path:
        return self.workspace.root

    @property
    def export_path(self) -> str | None:
        return getattr(self.options, "export", None)

    def upstream(self) -> Job:
        return replace(self, requested=False)

    def step[Result](self, name: str, work: Callable[[], Result]) -> Result:
        """Work that is safe to try again, as a deployment does when a disk or a network fails."""
        return self.runner(name, s3_errors_translated()(work))

    def assumed(self, option: str, default: str) -> str:
        """The source for a job that names none. If it names its dataset, that may be a slip."""
        name = self.options.dataset
        owner = Dataset(self.root / self.kind / name).latest() if name else None
        if owner and owner.manifest.origin.partition(" ")[0] != default:
            raise InputError(
                f"{self.kind}/{name} was made from {owner.manifest.origin}, and no {option} was "
                f"given. Give one; to replace it with the default, give {option} {default}."
            )
        return default

    def fetch(
        self,
        addresses: str | list[str],
        sha256: str | None = None,
        resolver: Callable[..., Source] = resolve,
    ) -> Source:
        """Find or download sources and hash their files. Several come back as one."""
        addresses = [addresses] if isinstance(addresses, str) else addresses
        if sha256 and len(addresses) > 1:
            raise InputError(f"--sha256 checks one file, but {len(addresses)} sources are given.")
        finders = (partial(resolver, a, sha256=sha256, out=self.root) for a in addresses)
        sources = [self.step("fetch", find) for find in finders]
        for source in sources:
            if self.export_path:
                refuse_among(self.export_path, source, self.root)
        return combined(sources)

    def open(self, kind: str, reference: str) -> Run:
        """A whole published run, which no `--keep` deletes while this job lives."""

        def find() -> Run:
            with self.workspace.lock():
                run = find_run(kind, reference, self.root).whole()
                self.workspace.use(run.path)
            if self.export_path:
                refuse_over_origin(self.export_path, run)
            return run

        return self.step(f"open-{kind}", find)

    def dataset(self, recipe: Recipe) -> Dataset:
        if self.requested and self.options.dataset:
            return Dataset(self.root / recipe.kind / self.options.dataset)
        return default_dataset(recipe, self.root)

    def earlier_work(self, recipe: Recipe, despite: Iterable[str] = ()) -> EarlierWork:
        """The shards that interrupted jobs finished, and those of the newest like run.

        That run may differ in the parameters `despite`.
        """
        folder, ignored = self.workspace.resumable, dict.fromkeys(despite)
        if self.requested and self.options.force:
            return EarlierWork([], folder)
        files = self.workspace.resumable_files()
        with self.workspace.lock():
            for run in self.dataset(recipe).runs():
                is_alike = run.manifest.parameters | ignored == recipe.parameters | ignored
                if is_alike and run.is_whole():
                    self.workspace.use(run.path)
                    return EarlierWork(files + run.files("shards"), folder)
        return EarlierWork(files, folder)

    def existing(self, recipe: Recipe) -> Run | None:
        """A whole run that follows a recipe, which no `--keep` deletes while this job lives."""
        with self.workspace.lock():
            return self._find(recipe, self.dataset(recipe))

    def produce(self, recipe: Recipe, write: Write) -> Run:
        """The run that follows a recipe: an earlier one if there is one, or else `write`'s."""
        step = f"write-{recipe.kind}"
        try:
            run = self.step(step, lambda: self._reuse(recipe) or self._make(recipe, write))
        except GateError, InputError:
            self._tidy(None)
            raise
        self.produced.append(run)
        name = run.manifest.dataset
        if name != safe_name(recipe.name) and not (self.requested and self.options.dataset):
            taken = f"{recipe.kind}/{safe_name(recipe.name)}"
            self.notes.append(f"{taken} belongs to another input, so this one is {name}.")
        self._tidy(Dataset(run.path.parent.parent))
        return run

    def exported(self, run: Run, column: str) -> Run:
        """Apply `--export` to a run's main table, which is named after its kind."""
        if self.export_path:
            self.export(run.read(run.manifest.kind), column)
        return run

    def export(self, rows: pl.DataFrame, columns: str | list[str]) -> None:
        if path := self.export_path:
            self.step("export", lambda: export(rows, columns, path))

    def _reuse(self, recipe: Recipe) -> Run | None:
        if not recipe.reusable or (self.requested and self.options.force):
            return None
        with self.workspace.lock():
            dataset = self.dataset(recipe)
            if not (run := self._find(recipe, dataset)):
                return None
            metrics = novelty.with_skipped_files(run.manifest, recipe.inputs[0])
            metrics = self._checked(metrics, run.path, dataset.current())
            self._offer(run, dataset)
            self.reused.add(run.address)
            return Run(run.path, replace(run.manifest, metrics=metrics))

    def _find(self, recipe: Recipe, dataset: Dataset) -> Run | None:
        """The caller holds the lock."""
        current = dataset.current()
        for run in [current, *dataset.runs()] if current else dataset.runs():
            if run.manifest.fingerprint == recipe.fingerprint and run.is_whole():
                self.workspace.use(run.path)
                return run
        return None

    def _make(self, recipe: Recipe, write: Write) -> Run:
        started, clock = datetime.now(UTC), time.perf_counter()
        dataset = self.dataset(recipe)
        draft = self.workspace.draft(dataset)
        try:
            with receipts.collecting() as written:
                outcome = write(draft)
        except FileNotFoundError:
            self.workspace.confirm()  # Others clear the files of a job that they take for dead.
            raise
        self.workspace.storage.remove(draft.scratch)
        with self.workspace.lock():
            # Another input may have taken the default name meanwhile, and a draft aside can move.
            if not below(draft.path, dataset.path):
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
                rules=recipe.rules,
                inputs=recipe.inputs,
                tables=tables_in(written),
                metrics=self._checked(outcome.metrics, draft.path, dataset.current()),
                preview=outcome.preview,
                timings={
                    "started": started.isoformat(),
                    "seconds": round(time.perf_counter() - clock, 3),
                },
                files={name: written[name].size for name in sorted(written)},
            )
            run = self.workspace.commit(draft, manifest, dataset.path)
            self._offer(run, dataset)
        return run

    def _offer(self, run: Run, dataset: Dataset) -> None:
        if self.requested and (before := dataset.current()):
            self.displaced.append(before)
        promotion.offer(run, dataset, self.workspace, self.requested)

    def _checked(self, metrics: Metrics, folder: Path, current: Run | None) -> Metrics:
        metrics = novelty.with_new_documents(metrics, folder, current)
        for condition in self.options.expect if self.requested else []:
            Gate.parse(condition).check(metrics)
        return metrics

    def _tidy(self, published: Dataset | None) -> None:
        """Apply `--keep`. A job that published nothing still clears unneeded upstream runs."""
        if self.requested and (keep := self.options.keep):
            apply = partial(retention.apply, self.workspace, published, keep, self.produced)
            self.step("delete-old-runs", apply)
