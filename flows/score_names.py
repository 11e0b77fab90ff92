"""A name model and a list -> `scores`."""

from functools import partial
from typing import Annotated

from pydantic import Field

from charlm.frame import define
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.names.lists.reading import fetch_lists
from charlm.names.options import MODEL_HELP, NAMES_HELP, RowOptions
from charlm.names.write import write_scores
from charlm.options import Addresses
from charlm.store.run import Run


class Options(RowOptions, JobOptions):
    """Scoring"""

    model: Annotated[str, Field(description=MODEL_HELP)]
    names: Annotated[Addresses, Field(min_length=1, description=NAMES_HELP)]


def build(job: Job, options: Options) -> Run:
    model = job.open("name_model", options.model)
    source = fetch_lists(job, options.names, options.sha256)
    reading = RowOptions.within(options)
    recipe = Recipe.of("name_scores", reading, named_by=2, names=source, model=model)
    return job.produce(recipe, partial(write_scores, model, source, reading, job.workers))


score_names = define("score_names", Options, build)

if __name__ == "__main__":
    score_names()
