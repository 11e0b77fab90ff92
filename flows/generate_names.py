"""A name model, or a list to train one on -> new `names`."""

from typing import Self

from pydantic import model_validator

from charlm.errors import InputError
from charlm.flows import train_names
from charlm.frame import define
from charlm.jobs.export import ExportPath
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.names.generate.ledger import open_ledger
from charlm.names.lists.reading import listed_names, resolve_list
from charlm.names.model import HAS_NO_GROUPS, NameModel
from charlm.names.options import (
    MODEL_HELP,
    BlendOptions,
    DrawOptions,
    EpochOptions,
    SequenceOptions,
)
from charlm.names.storage import load
from charlm.names.write import write_names
from charlm.options import Addresses, flag, option, seed_or_fresh
from charlm.sources import ReadOptions, Source
from charlm.store.draft import Draft, Outcome
from charlm.store.run import Run


class Options(DrawOptions, BlendOptions, SequenceOptions, EpochOptions, JobOptions):
    """Generating"""

    main = ("names", "model", "by", "count", "starts_with", "seed", "export", "out")

    model: Addresses = option([], f"{MODEL_HELP}. Several are blended", title="MODEL")
    exclude: Addresses = option([], "A list of names to leave out", title="SOURCE")
    block: Addresses = option([], "A list of words that no name may hold", title="FILE")
    export: ExportPath = None

    @model_validator(mode="after")
    def _model_or_list(self) -> Self:
        of_training = {"names", "drop_chars", "frequency", *EpochOptions.model_fields}
        if self.model and (given := self.model_fields_set & of_training):
            raise ValueError(f"--model is trained already. Drop it, or {flag(min(given))}.")
        if self.model and self.where and not (self.exclude or self.block):
            raise ValueError("--model is trained already. For --where, give --names in its place.")
        if self.weight and len(self.model) < 2:
            raise ValueError("--weight is for a blend. Give --model at least twice.")
        return self


def build(job: Job, options: Options) -> Run:
    # Without --model, the options for reading describe the list to train on.
    reading = ReadOptions.within(options) if options.model else ReadOptions.parse()
    lists: dict[str, Source] = {}
    avoided = {}
    for name in ("exclude", "block"):
        sources = [job.fetch(address, resolver=resolve_list) for address in getattr(options, name)]
        lists |= {f"{name}_{n}": source for n, source in enumerate(sources, start=1)}
        avoided[name] = listed_names(flag(name), sources, reading)
    first, *others = runs = _models(job, options)
    models = {"model": first} | {f"model_{n}": run for n, run in enumerate(others, start=2)}
    drawing = DrawOptions.within(options).replace(seed=seed_or_fresh(options.seed))
    reusable = options.seed is not None and not options.never_repeat
    recipe = Recipe.of("names", drawing, named_by=len(runs), reusable=reusable, **models, **lists)
    recipe.parameters.update({"exclude_reading": reading.model_dump(mode="json")} if lists else {})
    recipe.parameters.update({"weight": options.weight} if others else {})

    with open_ledger(job.workspace, lambda: job.dataset(recipe)) as ledger:

        def write(draft: Draft) -> Outcome:
            model = NameModel.blend(list(map(load, runs)), BlendOptions.within(options))
            published = {"never_repeat": ledger.names()} if options.never_repeat else {}
            outcome = write_names(model, drawing, avoided | published, job.workers, draft)
            ledger.record(draft)
            return outcome

        run = job.produce(recipe, write)
    return job.exported(run, "name")


def _models(job: Job, options: Options) -> list[Run]:
    runs = [job.open("name_model", name) for name in options.model]
    if options.by and not all(run.manifest.parameters.get("by") for run in runs):
        raise InputError(HAS_NO_GROUPS)
    # The seed is that of the draws: a new one must not train a new model.
    training = train_names.Options.within(options.replace(seed=0))
    return runs or [train_names.build(job.upstream(), training)]


generate_names = define("generate_names", Options, build)

if __name__ == "__main__":
    generate_names()
