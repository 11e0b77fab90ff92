"""Everything under `--out` -> `index.html`."""

from functools import partial

from charlm.frame import define
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.options import option
from charlm.report.inventory import take_inventory
from charlm.report.page import write_report
from charlm.store.run import Run


class Options(JobOptions):
    """Report"""

    main = ("title", "only", "out")

    title: str = option("charlm report", "The page's heading", title="TEXT", min_length=1)
    only: list[str] = option([], "Show just this dataset", title="KIND/DATASET")


def build(job: Job, options: Options) -> Run:
    entries = take_inventory(job.workspace, options.only)
    inputs = [entry.as_input() for entry in entries]
    recipe = Recipe(
        "report",
        name="overview",
        origin="--out",
        parameters={"title": options.title, "only": options.only},
        inputs=inputs,
    )
    return job.produce(recipe, partial(write_report, entries, options.title))


report = define("report", Options, build)

if __name__ == "__main__":
    report()
