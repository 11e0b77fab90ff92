"""A corpus, or an ARPA file -> an n-gram language model."""

from functools import partial
from typing import Any, Self

from pydantic import model_validator

from charlm.flows import tokenize_corpus
from charlm.frame import define
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.lm.arpa.importing import write_imported
from charlm.lm.estimate.vocabulary import listed_words
from charlm.lm.estimate.write import write_model
from charlm.lm.model.stored import lexicon_bytes
from charlm.lm.options import ImportOptions, ModelOptions
from charlm.options import option
from charlm.store.run import Run
from charlm.text.options import TOKENIZER_HELP, NameOrFile
from charlm.tokens.options import CorpusChoice, CorpusOptions


class Options(ModelOptions, ImportOptions, CorpusOptions, JobOptions):
    """Model"""

    main = ("corpus", "order", "prune", "holdout", "arpa", "out")

    tokenizer: NameOrFile | None = option(
        None, f"{TOKENIZER_HELP} (default: words; whitespace with --from-arpa)"
    )  # type: ignore[assignment]

    @model_validator(mode="before")
    @classmethod
    def _default_tokenizer(cls, values: dict[str, Any]) -> dict[str, Any]:
        default = (
            "whitespace" if values.get("from_arpa") and not values.get("token_pattern") else "words"
        )
        return values | {"tokenizer": values.get("tokenizer") or default}

    @model_validator(mode="after")
    def _imports_or_estimates(self) -> Self:
        estimating = ModelOptions.model_fields | CorpusChoice.model_fields
        unused = self.changed(*estimating.keys() - ImportOptions.model_fields.keys())
        if self.from_arpa and unused:
            raise ValueError(f"--from-arpa imports a finished model, so {min(unused)} has no use.")
        if self.segment == "none" and self.smoothing != "stupid-backoff":
            raise ValueError("--segment none needs --smoothing stupid-backoff.")
        return self


def build(job: Job, options: Options) -> Run:
    if options.from_arpa:
        tokenizer = options.as_tokenizer(job.fetch)
        source = job.fetch(options.from_arpa, options.sha256)
        recipe = Recipe.of("model", ImportOptions.within(options), from_arpa=source)
        recipe = recipe.tokenizing(tokenizer).following(smoothing="imported")
        write = partial(write_imported, source, options.encoding, tokenizer, job.workers)
        return job.produce(recipe, write)

    listed = job.fetch(options.vocabulary) if options.vocabulary else None
    words = (
        listed_words(listed, options.encoding, options.as_tokenizer(job.fetch)) if listed else None
    )
    tokens = tokenize_corpus.build(job.upstream(), CorpusOptions.within(options))
    modelling = ModelOptions.within(options)
    recipe = Recipe.of("model", modelling, tokens=tokens, vocabulary=listed)
    recipe = recipe.following(smoothing=options.smoothing)
    return job.produce(recipe, partial(write_model, tokens, modelling, words, job.workers))


def forecast(job: Job, options: Options, will_query: bool = False) -> int:
    if options.from_arpa:
        return 0  # The file's header tells all that an import needs.
    size = tokenize_corpus.size_of(job, CorpusOptions.within(options))
    needed = size.counting_bytes(copies=2)
    if will_query or options.holdout or options.arpa:
        needed += lexicon_bytes(size.words, size.word_bytes)
    return needed


ngram_model = define("ngram_model", Options, build, forecast)

if __name__ == "__main__":
    ngram_model()
