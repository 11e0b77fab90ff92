"""A corpus -> `collocations`."""

from functools import partial

from charlm.flows import tokenize_corpus
from charlm.frame import define
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.phrases.collocations import CollocationOptions, write_collocations
from charlm.store.run import Run
from charlm.tokens.options import CorpusOptions


class Options(CollocationOptions, CorpusOptions, JobOptions):
    main = ("corpus", "min_count", "out")


def build(job: Job, options: Options) -> Run:
    tokens = tokenize_corpus.build(job.upstream(), options)
    scoring = CollocationOptions.within(options)
    recipe = Recipe.of("collocations", scoring, tokens=tokens)
    return job.produce(recipe, partial(write_collocations, tokens, scoring, job.workers))


def forecast(job: Job, options: Options) -> int:
    return tokenize_corpus.size_of(job, options).counting_bytes(copies=1)


collocations = define("collocations", Options, build, forecast)

if __name__ == "__main__":
    collocations()
