"""A corpus against a reference, or each of its groups against the rest -> `keyness`."""

from functools import partial
from typing import Self

from pydantic import model_validator

from charlm.flows import tokenize_corpus
from charlm.frame import define
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.jobs.showing import ShowOptions, shown, stop_list
from charlm.ngram.shuffle import most_row_bytes
from charlm.options import Addresses, option
from charlm.phrases.grouping.groups import blaming_the_period, carrying
from charlm.phrases.keyness import KeynessOptions, write_keyness
from charlm.sources import is_running_text
from charlm.store.run import Run
from charlm.tokens.options import CorpusOptions


class Options(KeynessOptions, ShowOptions, CorpusOptions, JobOptions):
    """Keyness"""

    main = ("corpus", "reference", "by", "order", "top", "export", "out")

    reference: Addresses = option(
        [], "The corpus to compare with, read with the same options", title="SOURCE"
    )

    @model_validator(mode="after")
    def _one_comparison(self) -> Self:
        if bool(self.reference) == bool(self.by):
            raise ValueError("Give either --reference CORPUS or --by COLUMN.")
        return self


def build(job: Job, options: Options) -> Run:
    file, listed = stop_list(job, options, options.encoding)
    with blaming_the_period(options.by):
        runs = {
            role: tokenize_corpus.build(job.upstream(), corpus)
            for role, corpus in _corpora(options).items()
        }
    scoring = KeynessOptions.within(options)
    recipe = Recipe.of(
        "keyness", scoring, named_by=len(runs), reusable=True, **runs, stopwords=file
    )
    write = partial(write_keyness, list(runs.values()), scoring, listed, job.workers)
    return shown(job, job.produce(recipe, write), options)


def forecast(job: Job, options: Options) -> int:
    sizes = (tokenize_corpus.size_of(job, corpus) for corpus in _corpora(options).values())
    return sum(size.counting_bytes(2, most_row_bytes(options.order)) for size in sizes)


def _corpora(options: Options) -> dict[str, CorpusOptions]:
    corpus = carrying(options, options.by)
    other = corpus.replace(corpus=options.reference, sha256=None, meta=[], where=[])
    if all(map(is_running_text, options.reference)):
        other = other.replace(column=None)
    return {"tokens": corpus} | ({"reference": other} if options.reference else {})


keyness = define("keyness", Options, build, forecast)

if __name__ == "__main__":
    keyness()
