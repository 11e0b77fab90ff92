"""A model and a corpus -> `kept`, the records worth training on, and `verdicts` on all."""

from functools import partial

from charlm.flows import overlap, score_text  # isort: skip
from charlm.filtering.options import Judging, refuse_unfit
from charlm.filtering.signals import EXPANSION, Signals
from charlm.filtering.write import write_filtered
from charlm.frame import define
from charlm.jobs.export_guard import refuse_copies_among
from charlm.jobs.export_records import export_kept
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.lm.options import ModelsAndCorpus
from charlm.lm.score.scorer import Scorer
from charlm.options import REQUIRED, option
from charlm.phrases.matching.reference import Reference, SearchOptions
from charlm.store.draft import Draft, Outcome
from charlm.store.run import Run


class FilterOptions(Judging, SearchOptions):
    pass


class Options(FilterOptions, ModelsAndCorpus, JobOptions):
    main = ("model", "corpus", "reference", "require", "best", "against", "export", "out")

    model: str = option(
        REQUIRED, "A model of ordinary prose, which ngram_model makes", min_length=1
    )
    export: str | None = option(
        None, "Also write each file's kept records into this folder", title="FOLDER"
    )


def build(job: Job, options: Options) -> Run:
    model, against = score_text.open_models(job, options)
    source, reading = score_text.open_corpus(job, options, model)
    listed = job.fetch(options.reference) if options.reference else None
    if options.export:
        refuse_copies_among(options.export, source, listed, job.root)
    scorer = Scorer.of(model, against)
    refuse_unfit(scorer.model, options)
    filtering = FilterOptions.within(options)
    recipe = Recipe.of(
        "filtered",
        filtering,
        named_by=2,
        corpus=source,
        model=model,
        against=against,
        reference=listed,
    )

    def write(draft: Draft) -> Outcome:
        reference = Reference.of(listed, options, job.workers, draft.scratch) if listed else None
        signals = Signals(scorer, reference)
        judging, earlier = Judging.within(options), job.earlier_work(recipe, Judging.model_fields)
        return write_filtered(signals, source, reading, judging, earlier, job.workers, draft)

    run = overlap.noting_short_references(job, job.produce(recipe, write))
    if options.export:
        job.step("export", partial(export_kept, run, source, reading, options.export, job.workers))
    return run


def forecast(job: Job, options: Options) -> int:
    listed = Reference.bytes_for(job.fetch(options.reference), options) if options.reference else 0
    return score_text.forecast(job, options, EXPANSION) + listed


filter_text = define("filter_text", Options, build, forecast)

if __name__ == "__main__":
    filter_text()
