"""Everything under `--out` -> `index.html`."""

from functools import partial

from charlm.frame import define
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.report.inventory import take_inventory
from charlm.report.page import write_report
from charlm.store.run import Run


class Options(JobOptions):
    main = ("out",)


def build(job: Job, options: Options) -> Run:
    entries = take_inventory(job.workspace)
    inputs = [entry.as_input() for entry in entries]
    recipe = Recipe("report", name="overview", origin="--out", parameters={}, inputs=inputs)
    return job.produce(recipe, partial(write_report, entries))


report = define("report", Options, build)

if __name__ == "__main__":
    report()
