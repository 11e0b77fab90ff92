"""A corpus against a reference, or each of its groups against the rest -> `keyness`."""

from functools import partial
from typing import Annotated, Self

from pydantic import Field, model_validator

import flows.tokenize_corpus
from charlm.analysis.keyness import KeynessOptions, write_keyness
from charlm.job import Job, JobOptions
from charlm.ngram.groups import carrying
from charlm.recipe import Recipe
from charlm.store.run import Run
from charlm.tokens.options import CorpusOptions
from flows.frame import define


class Options(KeynessOptions, CorpusOptions, JobOptions):
    reference: Annotated[
        str | None, Field(description="The corpus to compare with, read with the same options")
    ] = None

    @model_validator(mode="after")
    def _one_comparison(self) -> Self:
        if bool(self.reference) == bool(self.by):
            raise ValueError("Give either --reference CORPUS or --by COLUMN.")
        return self


def build(job: Job, options: Options) -> Run:
    corpus = carrying(options, options.by)
    runs = {"tokens": flows.tokenize_corpus.build(job.upstream(), corpus)}
    if options.reference:
        other = corpus.model_copy(update={"corpus": options.reference, "sha256": None, "meta": []})
        runs["reference"] = flows.tokenize_corpus.build(job.upstream(), other)
    scoring = KeynessOptions.within(options)
    recipe = Recipe.of("keyness", scoring, named_by=2, reusable=True, **runs)
    return job.produce(recipe, partial(write_keyness, list(runs.values()), scoring, job.workers))


keyness = define("keyness", Options, build)

if __name__ == "__main__":
    keyness()
