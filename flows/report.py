"""Everything under `--out` -> `index.html`."""

from functools import partial

from charlm.job import Job
from charlm.job_options import JobOptions
from charlm.recipe import Recipe
from charlm.report.inventory import take_inventory
from charlm.report.page import write_report
from charlm.store.run import Run
from flows.frame import define


class Options(JobOptions):
    pass


def build(job: Job, options: Options) -> Run:
    entries = take_inventory(job.workspace)
    inputs = [entry.as_input() for entry in entries]
    recipe = Recipe("report", name="overview", origin="--out", parameters={}, inputs=inputs)
    return job.produce(recipe, partial(write_report, entries))


report = define("report", Options, build)

if __name__ == "__main__":
    report()
