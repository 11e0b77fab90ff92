"""A model and a corpus -> `scores`, one row for each document."""

from functools import partial
from typing import Annotated

from pydantic import Field

from charlm.job import Job, JobOptions
from charlm.lm.options import MODEL_HELP
from charlm.lm.scores import write_scores
from charlm.lm.stored import StoredModel
from charlm.recipe import Recipe
from charlm.sources import TextOptions
from charlm.store.run import Run
from charlm.tokens.options import CORPUS_HELP, CorpusOptions
from flows.frame import define


class ScoreOptions(TextOptions):
    """Scoring"""

    corpus: Annotated[str, Field(min_length=1, description=CORPUS_HELP)]
    with_text: Annotated[bool, Field(description="Add each document's text")] = False


class Options(ScoreOptions, JobOptions):
    model: Annotated[str, Field(min_length=1, description=MODEL_HELP)]


def build(job: Job, options: Options) -> Run:
    model = job.open("model", options.model)
    stored, source = StoredModel.of(model), job.fetch(options.corpus, options.sha256)
    reading = CorpusOptions.parse(**dict(TextOptions.within(options)), **dict(stored.options))
    recipe = Recipe.of(
        "scores", ScoreOptions.within(options), named_by=2, corpus=source, model=model
    )
    write = partial(write_scores, stored, source, reading, options.with_text, job.workers)
    return job.produce(recipe, write)


score_text = define("score_text", Options, build)

if __name__ == "__main__":
    score_text()
