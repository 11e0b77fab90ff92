"""A corpus, an ARPA file or a stored model -> an n-gram language model."""

from dataclasses import replace
from functools import partial
from typing import Any, Self

from pydantic import model_validator

from charlm.flows import tokenize_corpus
from charlm.frame import define
from charlm.jobs.job import Job, Write
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.jobs.refining import refine
from charlm.lm.arpa.importing import write_imported
from charlm.lm.estimate.holdout import Split
from charlm.lm.estimate.vocabulary import listed_words
from charlm.lm.estimate.write import write_model
from charlm.lm.model.facts import LISTED
from charlm.lm.model.stored import StoredModel, lexicon_bytes
from charlm.lm.model.typography import learn
from charlm.lm.options import ImportOptions, ModelOptions
from charlm.lm.refine.options import RefineOptions
from charlm.lm.refine.refining import Plan
from charlm.lm.refine.write import write_refined
from charlm.options import option
from charlm.sources import TextOptions
from charlm.store.run import Run
from charlm.text.options import TOKENIZER_HELP, NameOrFile
from charlm.tokens.options import CorpusChoice, CorpusOptions
from charlm.tokens.stored import Tokens


class Options(RefineOptions, ModelOptions, ImportOptions, CorpusOptions, JobOptions):
    """Model"""

    main = ("corpus", "order", "holdout", "tune", "max_ngrams", "arpa", "out")

    from_model: str | None = option(
        None, "Tune, prune or export this stored model instead", title="MODEL"
    )
    tokenizer: NameOrFile | None = option(
        None, f"{TOKENIZER_HELP} (default: words; whitespace with --from-arpa)", title="NAME|FILE"
    )  # type: ignore[assignment]

    @model_validator(mode="before")
    @classmethod
    def _default_tokenizer(cls, values: dict[str, Any]) -> dict[str, Any]:
        default = (
            "whitespace" if values.get("from_arpa") and not values.get("token_pattern") else "words"
        )
        return values | {"tokenizer": values.get("tokenizer") or default}

    @model_validator(mode="after")
    def _finished_model_needs_no_estimating(self) -> Self:
        unused = {*ModelOptions.model_fields, "corpus"} - {"arpa"}
        if not self.tune:  # Its sample is read with these.
            unused |= set(CorpusChoice.model_fields)
        if self.from_model:
            unused |= {"from_arpa", "token_pattern", "keep_case", "no_punctuation", "segment"}
            unused |= {"tokenizer"} if self.tokenizer != "words" else set()
        else:
            unused -= set(ImportOptions.model_fields)
        if (given := self.changed("from_model", "from_arpa")) and (others := self.changed(*unused)):
            raise ValueError(f"{given[0]} takes a finished model, so {min(others)} has no use.")
        return self

    @model_validator(mode="after")
    def _can_be_done(self) -> Self:
        if self.from_model and not self.changed(*RefineOptions.model_fields):
            raise ValueError("--from-model needs --tune, --max-ngrams or --arpa.")
        if self.smoothing != "kneser-ney" and self.changed("tune", "max_ngrams"):
            raise ValueError("--tune and --max-ngrams need --smoothing kneser-ney.")
        if self.segment == "none" and self.smoothing != "stupid-backoff":
            raise ValueError("--segment none needs --smoothing stupid-backoff.")
        return self


def build(job: Job, options: Options) -> Run:
    refining, reading = RefineOptions.within(options), TextOptions.within(options)
    if options.from_model:
        model = job.open("model", options.from_model)
        # The model that it starts from must stay current under its own name.
        suffix = "pruned" if options.max_ngrams else "tuned" if options.tune else "arpa"
        return refine(job, [model], refining, reading, name=f"{model.manifest.dataset}-{suffix}")
    plan = _importing if options.from_arpa else _estimating
    if not (options.tune or options.max_ngrams or (options.from_arpa and options.arpa)):
        return job.produce(*plan(job, options))

    on_the_way, holdout = job.upstream(), None
    recipe, write = plan(on_the_way, options.replace(arpa=False))
    aside = replace(recipe, name=f"{recipe.name}-whole")
    whole = on_the_way.existing(recipe) or on_the_way.produce(aside, write)
    if options.holdout:
        tokens = next(run for run in job.produced if run.manifest.kind == "tokens")
        holdout = Split(Tokens.of(tokens), options.holdout, options.holdout_by)
    reading = reading.for_another(options.tune)
    return refine(job, [whole], refining, reading, name=recipe.name, holdout=holdout)


def _importing(job: Job, options: Options) -> tuple[Recipe, Write]:
    tokenizer = options.as_tokenizer(job.fetch)
    source = job.fetch(str(options.from_arpa), options.sha256)
    recipe = Recipe.of("model", ImportOptions.within(options), from_arpa=source)
    write = partial(write_imported, source, options.encoding, tokenizer, job.workers)
    return recipe.tokenizing(tokenizer).following(smoothing=LISTED), write


def _estimating(job: Job, options: Options) -> tuple[Recipe, Write]:
    listed = job.fetch(options.vocabulary) if options.vocabulary else None
    words = (
        listed_words(listed, options.encoding, options.as_tokenizer(job.fetch)) if listed else None
    )
    corpus = CorpusOptions.within(options)
    source, reading, of_tokens = tokenize_corpus.planned(job.upstream(), corpus)
    tokens = tokenize_corpus.tokenize(job.upstream(), corpus, source, reading, of_tokens)
    modelling = ModelOptions.within(options)
    recipe = Recipe.of("model", modelling, tokens=tokens, vocabulary=listed)
    recipe = recipe.following(smoothing=options.smoothing)
    plain = replace(recipe, parameters=recipe.parameters | {"arpa": False})
    if options.arpa and not options.force and (estimated := job.existing(plain)):
        plan = Plan([StoredModel.of(estimated)], [], None, None)
        return recipe, partial(write_refined, plan, [estimated], True, None, job.workers)
    return recipe, partial(
        write_model, tokens, partial(learn, source, reading), modelling, words, job.workers
    )


def forecast(job: Job, options: Options, will_query: bool = False) -> int:
    if options.from_arpa or options.from_model:
        return 0  # The model's sizes tell all that it needs.
    size = tokenize_corpus.size_of(job, CorpusOptions.within(options))
    needed = size.counting_bytes(copies=2)
    if will_query or options.holdout or options.arpa:
        needed += lexicon_bytes(size.words, size.word_bytes)
    return needed


ngram_model = define("ngram_model", Options, build, forecast)

if __name__ == "__main__":
    ngram_model()
