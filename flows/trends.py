"""A dated corpus -> `trends`, what rises and falls, and `series`."""

from functools import partial

from charlm.flows import tokenize_corpus
from charlm.frame import define
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.jobs.showing import ShowOptions, shown, stop_list
from charlm.phrases.grouping.groups import blaming_the_period, carrying
from charlm.phrases.trends.write import TrendOptions, write_trends
from charlm.store.run import Run
from charlm.tokens.options import CorpusOptions


class Options(TrendOptions, ShowOptions, CorpusOptions, JobOptions):
    main = ("corpus", "by", "order", "phrase", "top", "export", "out")


def build(job: Job, options: Options) -> Run:
    file, listed = stop_list(job, options, options.encoding)
    with blaming_the_period(options.by):
        tokens = tokenize_corpus.build(job.upstream(), carrying(options, options.by))
    testing = TrendOptions.within(options)
    recipe = Recipe.of("trends", testing, tokens=tokens, stopwords=file)
    run = job.produce(recipe, partial(write_trends, tokens, testing, listed, job.workers))
    return shown(job, run, options)


def forecast(job: Job, options: Options) -> int:
    return tokenize_corpus.size_of(job, carrying(options, options.by)).counting_bytes(copies=1)


trends = define("trends", Options, build, forecast)

if __name__ == "__main__":
    trends()
