"""A model, or a corpus to make one from -> `texts`."""

from functools import partial
from typing import Self

from pydantic import model_validator

from charlm.flows import ngram_model
from charlm.frame import define
from charlm.jobs.export import ExportPath
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.lm.generate.write import write_texts
from charlm.lm.model.stored import StoredModel
from charlm.lm.options import MODEL_HELP, DrawOptions, ModelOptions
from charlm.options import option, seed_or_fresh
from charlm.sources import lines_of
from charlm.store.run import Run
from charlm.text.tokenizers import Segmenting
from charlm.tokens.options import CorpusOptions


class Options(DrawOptions, ModelOptions, CorpusOptions, JobOptions):
    """Generating"""

    main = ("model", "corpus", "prompt", "count", "temperature", "seed", "export", "out")

    model: str | None = option(None, f"{MODEL_HELP} (default: one of --corpus)")
    prompts: str | None = option(None, "File with one prompt on each line", title="FILE")
    export: ExportPath = None
    keep_case: bool | None = option(None, "Do not lower-case (default: on, but for plain draws)")  # type: ignore[assignment]
    segment: Segmenting | None = option(  # type: ignore[assignment]
        None, "The span that no n-gram crosses (default: sentence; line for plain draws)"
    )

    @model_validator(mode="after")
    def _model_or_corpus(self) -> Self:
        estimating = ModelOptions.model_fields | CorpusOptions.model_fields
        unused = self.changed(*estimating.keys() - {"encoding"})
        if self.model and unused:
            raise ValueError(f"--model is a finished model, so {min(unused)} has no use.")
        return self

    def for_the_model(self) -> ngram_model.Options:
        keep_case = not self.is_plain if self.keep_case is None else self.keep_case
        segment = self.segment or ("line" if self.is_plain else "sentence")
        return ngram_model.Options.within(self.replace(keep_case=keep_case, segment=segment))


def build(job: Job, options: Options) -> Run:
    file = job.fetch(options.prompts) if options.prompts else None
    prompts = options.prompt + (
        lines_of(file, options.encoding, "--prompts", "prompt") if file else []
    )
    if options.model:
        model = job.open("model", options.model)
    else:
        model = ngram_model.build(job.upstream(), options.for_the_model())
    drawing = DrawOptions.within(options).replace(seed=seed_or_fresh(options.seed))
    reusable = options.seed is not None
    recipe = Recipe.of("texts", drawing, reusable=reusable, model=model, prompts=file)
    if file:
        recipe.parameters["prompts_encoding"] = options.encoding
    drawing = drawing.replace(prompt=prompts)
    run = job.produce(recipe, partial(write_texts, StoredModel.of(model), drawing, job.workers))
    return job.exported(run, "text")


def forecast(job: Job, options: Options) -> int:
    return ngram_model.forecast(job, options.for_the_model(), will_query=True)


generate_text = define("generate_text", Options, build, forecast)

if __name__ == "__main__":
    generate_text()
