"""A corpus -> `documents`, `segments` and `vocabulary`."""

from charlm.job import Job, JobOptions
from charlm.recipe import Recipe
from charlm.store.draft import Draft, Outcome
from charlm.store.run import Run
from charlm.tokens.options import CorpusOptions
from charlm.tokens.write import write_tokens
from flows.frame import define


class Options(CorpusOptions, JobOptions):
    pass


def build(job: Job, options: CorpusOptions) -> Run:
    source = job.fetch(options.corpus, options.sha256)
    recipe = Recipe.of("tokens", CorpusOptions.within(options), corpus=source)

    def write(draft: Draft) -> Outcome:
        earlier = job.earlier_shards(recipe)
        return write_tokens(source, options, earlier, job.workspace.shards, job.workers, draft)

    run = job.produce(recipe, write)
    if options.unwrap == "auto" and (files := run.manifest.metrics["unwrapped_files"]):
        job.notes.append(f"Joined hard-wrapped lines in {files:,} file(s). --unwrap no keeps them.")
    return run


tokenize_corpus = define("tokenize_corpus", Options, build)

if __name__ == "__main__":
    tokenize_corpus()
