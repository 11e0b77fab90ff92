"""A flow, apart from how it is started."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from traceback import clear_frames

from charlm.frame.catalogue import FLOWS
from charlm.jobs.job import Job, Step
from charlm.jobs.options import JobOptions
from charlm.runtime.memory import BudgetError
from charlm.runtime.workers import Cluster
from charlm.store.run import Run

type Build[FlowOptions] = Callable[[Job, FlowOptions], Run]
type Forecast[FlowOptions] = Callable[[Job, FlowOptions], int]
"""The most bytes that any step of a job needs. It is slow, and asked only after a refusal."""


@dataclass(frozen=True)
class Result:
    run: Run
    reused: bool
    notes: list[str]
    export: str | None

    @property
    def headline(self) -> str:
        state, manifest = "Up to date:" if self.reused else "Published", self.run.manifest
        return f"{state} {manifest.kind}/{manifest.dataset}, run {manifest.run}"


@dataclass(frozen=True)
class Definition[FlowOptions: JobOptions]:
    name: str
    options: type[FlowOptions]
    build: Build[FlowOptions]
    forecast: Forecast[FlowOptions] | None = None

    @property
    def purpose(self) -> str:
        return FLOWS[self.name].purpose

    def run(self, options: FlowOptions, step: Step = lambda name, work: work()) -> Result:
        kind = FLOWS[self.name].kind
        with _cluster(options.scheduler) as cluster, Job.start(kind, options, step, cluster) as job:
            try:
                run = self.build(job, options)
            except BudgetError as refusal:
                if self.forecast is None:
                    raise
                clear_frames(refusal.__traceback__)  # They hold what did not fit.
                raise refusal.covering(partial(self.forecast, job, options)) from None
            return Result(run, run.address in job.reused, job.notes, job.export_path)


def _cluster(scheduler: str | None) -> AbstractContextManager[Cluster | None]:
    if scheduler is None:
        return nullcontext()
    from charlm.frame.cluster import connect

    return connect(scheduler)
