"""A model and a corpus -> `scores`, one row for each document."""

from functools import partial

from charlm.frame import define
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.lm.model.stored import StoredModel
from charlm.lm.options import MODEL_HELP, ScoreExtras
from charlm.lm.score.write import scoring_bytes, write_scores
from charlm.options import REQUIRED, Addresses, option
from charlm.sources import Source, TextOptions
from charlm.store.run import Run
from charlm.tokens.options import CORPUS_HELP, Reading
from charlm.tokens.stored import tokenizer_of


class ScoreOptions(ScoreExtras, TextOptions):
    """Scoring"""

    corpus: Addresses = option(REQUIRED, CORPUS_HELP, min_length=1)


class Options(ScoreOptions, JobOptions):
    """Scoring"""

    main = ("model", "corpus", "with_text", "per_token", "out")

    model: str = option(REQUIRED, MODEL_HELP, min_length=1)


def build(job: Job, options: Options) -> Run:
    model, source, reading = _inputs(job, options)
    scoring = ScoreOptions.within(options)
    recipe = Recipe.of("scores", scoring, named_by=2, corpus=source, model=model)
    stored = StoredModel.of(model)
    write = partial(write_scores, stored, source, reading, ScoreExtras.within(options), job.workers)
    return job.produce(recipe, write)


def forecast(job: Job, options: Options) -> int:
    model, source, reading = _inputs(job, options)
    return scoring_bytes(StoredModel.of(model), source, reading)


def _inputs(job: Job, options: Options) -> tuple[Run, Source, Reading]:
    model, source = job.open("model", options.model), job.fetch(options.corpus, options.sha256)
    return model, source, Reading.of(options, tokenizer_of(model))


score_text = define("score_text", Options, build, forecast)

if __name__ == "__main__":
    score_text()
