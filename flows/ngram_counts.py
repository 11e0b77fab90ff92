"""A corpus -> `ngrams_1` … `ngrams_N`."""

from functools import partial

import flows.tokenize_corpus
from charlm.job import Job, JobOptions
from charlm.ngram.counts import write_counts
from charlm.ngram.groups import carrying
from charlm.ngram.options import CountOptions
from charlm.recipe import Recipe
from charlm.store.run import Run
from charlm.tokens.options import CorpusOptions
from flows.frame import define


class Options(CountOptions, CorpusOptions, JobOptions):
    pass


def build(job: Job, options: Options) -> Run:
    tokens = flows.tokenize_corpus.build(job.upstream(), carrying(options, options.by))
    counting = CountOptions.within(options)
    recipe = Recipe.of("counts", counting, tokens=tokens)
    return job.produce(recipe, partial(write_counts, tokens, counting, job.workers))


ngram_counts = define("ngram_counts", Options, build)

if __name__ == "__main__":
    ngram_counts()
