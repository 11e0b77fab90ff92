"""A model, or a corpus to make one from -> `texts`."""

import secrets
from functools import partial
from typing import Self

from pydantic import model_validator

from charlm.flows import ngram_model
from charlm.frame import define
from charlm.jobs.export import ExportPath, export
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.lm.generate.write import write_texts
from charlm.lm.model.contexts import listed_prompts
from charlm.lm.model.stored import StoredModel
from charlm.lm.options import MODEL_HELP, DrawOptions, ModelOptions
from charlm.options import option
from charlm.store.run import Run
from charlm.tokens.options import CorpusOptions


class Options(DrawOptions, ModelOptions, CorpusOptions, JobOptions):
    """Generating"""

    main = ("model", "corpus", "prompt", "count", "temperature", "seed", "export", "out")

    model: str | None = option(None, f"{MODEL_HELP} (default: one of --corpus)")
    prompts: str | None = option(None, "File with one prompt on each line")
    export: ExportPath = None

    @model_validator(mode="after")
    def _model_or_corpus(self) -> Self:
        estimating = ModelOptions.model_fields | CorpusOptions.model_fields
        unused = self.changed(*estimating.keys() - {"encoding"})
        if self.model and unused:
            raise ValueError(f"--model is a finished model, so {min(unused)} has no use.")
        return self

    def default_source(self) -> tuple[str, str] | None:
        return None if self.model else super().default_source()


def build(job: Job, options: Options) -> Run:
    file = job.fetch(options.prompts) if options.prompts else None
    prompts = options.prompt + (listed_prompts(file, options.encoding) if file else [])
    if options.model:
        model = job.open("model", options.model)
    else:
        model = ngram_model.build(job.upstream(), ngram_model.Options.within(options))
    seed = secrets.randbits(32) if options.seed is None else options.seed
    drawing = DrawOptions.within(options).model_copy(update={"seed": seed})
    recipe = Recipe.of(
        "texts", drawing, reusable=options.seed is not None, model=model, prompts=file
    )
    if file:
        recipe.parameters["prompts_encoding"] = options.encoding
    drawing = drawing.model_copy(update={"prompt": prompts})
    run = job.produce(recipe, partial(write_texts, StoredModel.of(model), drawing, job.workers))
    if options.export:
        job.step("export", lambda: export(run.read("texts"), "text", str(options.export)))
    return run


def forecast(job: Job, options: Options) -> int:
    estimating = ngram_model.Options.within(options)
    return ngram_model.forecast(job, estimating, will_query=True)


generate_text = define("generate_text", Options, build, forecast)

if __name__ == "__main__":
    generate_text()
