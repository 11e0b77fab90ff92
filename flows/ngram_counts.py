"""A corpus -> `ngrams_1` … `ngrams_N`."""

from functools import partial

from charlm.flows import tokenize_corpus
from charlm.frame import define
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.jobs.showing import ShowOptions, shown, stop_list
from charlm.ngram.shuffle import most_row_bytes
from charlm.phrases.counts import write_counts
from charlm.phrases.grouping.groups import blaming_the_period, carrying
from charlm.phrases.options import CountOptions
from charlm.store.run import Run
from charlm.tokens.options import CorpusOptions


class Options(CountOptions, ShowOptions, CorpusOptions, JobOptions):
    main = ("corpus", "order", "min_count", "by", "top", "export", "out")


def build(job: Job, options: Options) -> Run:
    file, listed = stop_list(job, options, options.encoding)
    with blaming_the_period(options.by):
        tokens = tokenize_corpus.build(job.upstream(), carrying(options, options.by))
    counting = CountOptions.within(options)
    recipe = Recipe.of("counts", counting, tokens=tokens, stopwords=file)
    run = job.produce(recipe, partial(write_counts, tokens, counting, listed, job.workers))
    return shown(job, run, options)


def forecast(job: Job, options: Options) -> int:
    size = tokenize_corpus.size_of(job, carrying(options, options.by))
    return size.counting_bytes(1, most_row_bytes(options.order) * options.document_frequency)


ngram_counts = define("ngram_counts", Options, build, forecast)

if __name__ == "__main__":
    ngram_counts()
