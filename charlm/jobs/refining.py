"""The step that two flows share: a model from stored models."""

from collections.abc import Sequence
from dataclasses import replace

from charlm.errors import InputError
from charlm.jobs.job import Job
from charlm.jobs.recipe import Recipe
from charlm.lm.estimate.holdout import Split
from charlm.lm.model.facts import LISTED
from charlm.lm.model.stored import StoredModel
from charlm.lm.refine.options import RefineOptions
from charlm.lm.refine.refining import Plan
from charlm.lm.refine.sample import sample_of, unseen_part
from charlm.lm.refine.write import write_refined
from charlm.sources import TextOptions
from charlm.store.draft import Draft, Outcome
from charlm.store.run import Run
from charlm.tokens.options import Reading


def refine(
    job: Job,
    runs: list[Run],
    options: RefineOptions,
    reading: TextOptions,
    weights: Sequence[float] = (),
    name: str = "",
    holdout: Split | None = None,
) -> Run:
    """`reading` is for the text of `--tune`. Without a `name`, the models' names are joined."""
    first, *others = models = list(map(StoredModel.of, runs))
    for model in models:
        model.must_give_probabilities("Mixing, tuning, pruning or exporting")
        first.must_share_tokens_with(model)
    if options.tune and not any(own.has_counts for own in models) and (weights or not others):
        raise InputError("--tune has nothing to fit: only an estimated, whole model has discounts.")
    source = job.fetch(options.tune) if options.tune else None
    reading, share = unseen_part(source, reading, runs) if source else (reading, 1)
    roles = {f"model_{n}" if others else "model": run for n, run in enumerate(runs, start=1)}
    recipe = Recipe.of("model", options, named_by=len(runs), reusable=True, **roles, tune=source)
    parameters = {} if others else recipe.parameters
    parameters |= {key: recipe.parameters[key] for key in RefineOptions.model_fields}
    parameters |= {"weight": list(weights)} if others else {}
    parameters |= {"tune_reading": reading.model_dump()} if source else {}
    recipe = replace(recipe, name=name or recipe.name, parameters=parameters)
    if others or (options.max_ngrams or float("inf")) < first.rows:
        recipe = recipe.following(smoothing=LISTED)

    def write(draft: Draft) -> Outcome:
        as_the_models = Reading.of(reading, first.tokenizer)
        sample = sample_of(source, as_the_models, share, job.workers) if source else None
        plan = Plan(models, list(weights), sample, options.max_ngrams)
        return write_refined(plan, runs, options.arpa, holdout, job.workers, draft)

    return job.produce(recipe, write)
