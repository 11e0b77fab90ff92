"""A name model, or a list to train one on -> new `names`."""

from typing import Self

from pydantic import model_validator

from charlm.flows import train_names
from charlm.frame import define
from charlm.jobs.export import ExportPath
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.names.generate.ledger import open_ledger
from charlm.names.lists.reading import excluded_names, resolve_list
from charlm.names.options import MODEL_HELP, DrawOptions, EpochOptions, SequenceOptions
from charlm.names.write import write_names
from charlm.options import flag, option, seed_or_fresh
from charlm.sources import ReadOptions
from charlm.store.draft import Draft, Outcome
from charlm.store.run import Run


class Options(DrawOptions, SequenceOptions, EpochOptions, JobOptions):
    """Generating"""

    main = ("names", "model", "count", "starts_with", "temperature", "seed", "export", "out")

    model: str | None = option(None, MODEL_HELP)
    exclude: list[str] = option([], "A list of names to leave out")
    export: ExportPath = None

    @model_validator(mode="after")
    def _model_or_list(self) -> Self:
        for_training = self.model_fields_set & {"names", "drop_chars", *EpochOptions.model_fields}
        if self.model and for_training:
            raise ValueError(f"--model is trained already. Drop it, or {flag(min(for_training))}.")
        return self


def build(job: Job, options: Options) -> Run:
    lists = {
        f"exclude_{n}": job.fetch(a, resolver=resolve_list)
        for n, a in enumerate(options.exclude, start=1)
    }
    # Without --model, the options for reading describe the list to train on.
    reading = ReadOptions.within(options) if options.model else ReadOptions.parse()
    excluded = excluded_names(list(lists.values()), reading)
    model = _model(job, options)
    drawing = DrawOptions.within(options).replace(seed=seed_or_fresh(options.seed))
    reusable = options.seed is not None and not options.never_repeat
    recipe = Recipe.of("names", drawing, named_by=1, reusable=reusable, model=model, **lists)
    if lists:
        recipe.parameters["exclude_reading"] = reading.model_dump(mode="json")

    with open_ledger(job.workspace, lambda: job.dataset(recipe)) as ledger:

        def write(draft: Draft) -> Outcome:
            avoided = {"exclude": excluded}
            avoided |= {"never_repeat": ledger.names()} if options.never_repeat else {}
            outcome = write_names(model, drawing, avoided, job.workers, draft)
            ledger.record(draft)
            return outcome

        run = job.produce(recipe, write)
    return job.exported(run, "name")


def _model(job: Job, options: Options) -> Run:
    if options.model:
        return job.open("name_model", options.model)
    # The seed is that of the draws: a new one must not train a new model.
    training = train_names.Options.within(options.replace(seed=0))
    return train_names.build(job.upstream(), training)


generate_names = define("generate_names", Options, build)

if __name__ == "__main__":
    generate_names()
