"""A corpus -> `collocations`."""

from functools import partial

import flows.tokenize_corpus
from charlm.analysis.collocations import CollocationOptions, write_collocations
from charlm.job import Job
from charlm.job_options import JobOptions
from charlm.recipe import Recipe
from charlm.store.run import Run
from charlm.tokens.options import CorpusOptions
from flows.frame import define


class Options(CollocationOptions, CorpusOptions, JobOptions):
    pass


def build(job: Job, options: Options) -> Run:
    tokens = flows.tokenize_corpus.build(job.upstream(), options)
    scoring = CollocationOptions.within(options)
    recipe = Recipe.of("collocations", scoring, tokens=tokens)
    return job.produce(recipe, partial(write_collocations, tokens, scoring, job.workers))


def forecast(job: Job, options: Options) -> int:
    return flows.tokenize_corpus.size_of(job, options).counting_bytes(copies=1)


collocations = define("collocations", Options, build, forecast)

if __name__ == "__main__":
    collocations()
