"""A corpus -> `ngrams_1` … `ngrams_N`."""

from functools import partial

import flows.tokenize_corpus
from charlm.job import Job
from charlm.job_options import JobOptions
from charlm.ngram.counts import write_counts
from charlm.ngram.groups import blaming_the_period, carrying
from charlm.ngram.options import CountOptions
from charlm.ngram.shuffle import most_row_bytes
from charlm.recipe import Recipe
from charlm.store.run import Run
from charlm.tokens.options import CorpusOptions
from flows.frame import define


class Options(CountOptions, CorpusOptions, JobOptions):
    pass


def build(job: Job, options: Options) -> Run:
    with blaming_the_period(options.by):
        tokens = flows.tokenize_corpus.build(job.upstream(), carrying(options, options.by))
    counting = CountOptions.within(options)
    recipe = Recipe.of("counts", counting, tokens=tokens)
    return job.produce(recipe, partial(write_counts, tokens, counting, job.workers))


def forecast(job: Job, options: Options) -> int:
    size = flows.tokenize_corpus.size_of(job, carrying(options, options.by))
    return size.counting_bytes(1, most_row_bytes(options.order) * options.document_frequency)


ngram_counts = define("ngram_counts", Options, build, forecast)

if __name__ == "__main__":
    ngram_counts()
