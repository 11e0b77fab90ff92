"""Several models -> one, with weights that are given or tuned."""

from typing import Self

from pydantic import model_validator

from charlm.frame import define
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.refining import refine
from charlm.lm.options import MODEL_HELP
from charlm.lm.refine.options import RefineOptions
from charlm.options import REQUIRED, Addresses, Shares, option
from charlm.sources import TextOptions
from charlm.store.run import Run


class Options(RefineOptions, TextOptions, JobOptions):
    """Mixing"""

    main = ("model", "tune", "weight", "max_ngrams", "arpa", "out")

    model: Addresses = option(REQUIRED, MODEL_HELP, title="MODEL")
    weight: Shares = option([], "One for each --model (default: tuned, or else equal)")

    @model_validator(mode="after")
    def _one_weight_each(self) -> Self:
        if len(self.model) < 2:
            raise ValueError(
                "Give --model at least twice. For one model, use --from-model of ngram_model."
            )
        if self.weight and len(self.weight) != len(self.model):
            raise ValueError(f"Give one --weight for each of the {len(self.model)} models.")
        return self


def build(job: Job, options: Options) -> Run:
    models = [job.open("model", name) for name in options.model]
    return refine(
        job, models, RefineOptions.within(options), TextOptions.within(options), options.weight
    )


mix_models = define("mix_models", Options, build)

if __name__ == "__main__":
    mix_models()
