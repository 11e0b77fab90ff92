"""A flow, apart from how it is started."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Generic, TypeVar

from charlm.job import Job, JobOptions, Step
from charlm.store.run import Run
from charlm.workers import Cluster
from flows import FLOWS

FlowOptions = TypeVar("FlowOptions", bound=JobOptions)
Build = Callable[[Job, FlowOptions], Run]


@dataclass(frozen=True)
class Result:
    run: Run
    reused: bool
    notes: list[str]


@dataclass(frozen=True)
class Definition(Generic[FlowOptions]):
    name: str
    options: type[FlowOptions]
    build: Build[FlowOptions]

    @property
    def purpose(self) -> str:
        return FLOWS[self.name]

    def run(self, options: FlowOptions, step: Step = lambda name, work: work()) -> Result:
        with _cluster(options.scheduler) as cluster, Job.start(options, step, cluster) as job:
            run = self.build(job, options)
            return Result(run, run.address in job.reused, job.notes)


def _cluster(scheduler: str | None) -> AbstractContextManager[Cluster | None]:
    if scheduler is None:
        return nullcontext()
    from flows.frame.cluster import connect

    return connect(scheduler)
