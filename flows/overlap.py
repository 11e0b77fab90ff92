"""A corpus and a reference -> `overlaps`, one row for each pair of documents."""

from charlm.frame import define
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.options import REQUIRED, Addresses, option
from charlm.phrases.matching.bare import BARE
from charlm.phrases.matching.overlaps import EXPANSION, write_overlaps
from charlm.phrases.matching.reference import REFERENCE_HELP, Reference, SearchOptions
from charlm.store.draft import Draft, Outcome
from charlm.store.run import Run
from charlm.tokens.options import Reading
from charlm.tokens.size import reading_bytes


class OverlapOptions(SearchOptions):
    reference: Addresses = option(REQUIRED, REFERENCE_HELP, title="SOURCE", min_length=1)


class Options(OverlapOptions, JobOptions):
    main = ("corpus", "reference", "reference_column", "order", "out")


def build(job: Job, options: Options) -> Run:
    source, listed = job.fetch(options.corpus, options.sha256), job.fetch(options.reference)
    search = OverlapOptions.within(options)
    recipe = Recipe.of("overlaps", search, named_by=2, corpus=source, reference=listed)

    def write(draft: Draft) -> Outcome:
        reference = Reference.of(listed, options, job.workers, draft.scratch)
        reading, earlier = Reading.of(options, BARE), job.earlier_work(recipe)
        return write_overlaps(source, reading, reference, earlier, job.workers, draft)

    return noting_short_references(job, job.produce(recipe, write))


def forecast(job: Job, options: Options) -> int:
    source = job.fetch(options.corpus, options.sha256)
    return reading_bytes(source, Reading.of(options, BARE), EXPANSION) + Reference.bytes_for(
        job.fetch(options.reference), options
    )


def noting_short_references(job: Job, run: Run) -> Run:
    if count := run.manifest.metrics.get("short_references"):
        job.notes.append(
            f"{count:,} reference(s) have fewer than {run.manifest.parameters['order']} words, "
            "and so overlap nothing. A lower --order finds them."
        )
    return run


overlap = define("overlap", Options, build, forecast)

if __name__ == "__main__":
    overlap()
