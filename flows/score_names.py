"""A name model and a list -> `scores`."""

from functools import partial

from charlm.frame import define
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.names.lists.reading import resolve_list
from charlm.names.options import MODEL_HELP, NAMES_HELP, ScoreOptions
from charlm.names.write import write_scores
from charlm.options import REQUIRED, Addresses, option
from charlm.store.run import Run


class Options(ScoreOptions, JobOptions):
    """Scoring"""

    main = ("model", "names", "out")

    model: str = option(REQUIRED, MODEL_HELP)
    names: Addresses = option(REQUIRED, NAMES_HELP, title="SOURCE", min_length=1)


def build(job: Job, options: Options) -> Run:
    model = job.open("name_model", options.model)
    source = job.fetch(options.names, options.sha256, resolve_list)
    reading = ScoreOptions.within(options)
    recipe = Recipe.of("name_scores", reading, named_by=2, names=source, model=model)
    return job.produce(recipe, partial(write_scores, model, source, reading, job.workers))


score_names = define("score_names", Options, build)

if __name__ == "__main__":
    score_names()
