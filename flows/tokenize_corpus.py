"""A corpus -> `documents`, `segments` and `vocabulary`."""

from charlm.frame import define
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.sources import Source
from charlm.store.draft import Draft, Outcome
from charlm.store.run import Run
from charlm.tokens.options import DEFAULT_CORPUS, CorpusOptions, Reading
from charlm.tokens.size import CorpusSize
from charlm.tokens.stored import Tokens
from charlm.tokens.write import write_tokens


class Options(CorpusOptions, JobOptions):
    main = ("corpus", "column", "tokenizer", "segment", "out")


def build(job: Job, options: CorpusOptions) -> Run:
    return tokenize(job, options, *planned(job, options))


def tokenize(
    job: Job, options: CorpusOptions, source: Source, reading: Reading, recipe: Recipe
) -> Run:
    def write(draft: Draft) -> Outcome:
        return write_tokens(source, reading, job.earlier_work(recipe), job.workers, draft)

    run = job.produce(recipe, write)
    if options.unwrap == "auto" and (files := run.manifest.metrics["unwrapped_files"]):
        job.notes.append(f"Joined hard-wrapped lines in {files:,} file(s). --unwrap no keeps them.")
    if files := run.manifest.metrics["files_without_columns"]:
        job.notes.append(f"{files:,} file(s) are no tables, and were read without --column.")
    return run


def size_of(job: Job, options: CorpusOptions) -> CorpusSize:
    source, reading, recipe = planned(job, options)
    for run in job.produced:
        if run.manifest.fingerprint == recipe.fingerprint:
            return CorpusSize.of(Tokens.of(run))
    return CorpusSize.surveyed(source, reading)


def forecast(job: Job, options: CorpusOptions) -> int:
    return size_of(job, options).counting_bytes(copies=0)


def planned(job: Job, options: CorpusOptions) -> tuple[Source, Reading, Recipe]:
    tokenizer = options.as_tokenizer(job.fetch)
    source = job.fetch(options.corpus or job.assumed("--corpus", DEFAULT_CORPUS), options.sha256)
    recipe = Recipe.of("tokens", CorpusOptions.within(options), corpus=source)
    return source, Reading.of(options, tokenizer), recipe.tokenizing(tokenizer)


tokenize_corpus = define("tokenize_corpus", Options, build, forecast)

if __name__ == "__main__":
    tokenize_corpus()
