"""A model and a corpus -> `scores`, one row for each document."""

from charlm.frame import define
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.lm.options import ModelsAndCorpus, ScoreExtras, ScoringModels
from charlm.lm.score.scorer import EXPANSION, Scorer
from charlm.lm.score.write import write_scores
from charlm.sources import Source
from charlm.store.draft import Draft, Outcome
from charlm.store.run import Run
from charlm.tokens.options import GivenCorpus, Reading
from charlm.tokens.size import reading_bytes
from charlm.tokens.stored import tokenizer_of


class ScoreOptions(ScoreExtras, GivenCorpus):
    pass


class Options(ScoreOptions, ModelsAndCorpus, JobOptions):
    main = ("model", "corpus", "against", "with_text", "per_token", "out")


def build(job: Job, options: Options) -> Run:
    model, against = open_models(job, options)
    source, reading = open_corpus(job, options, model)
    scorer, scoring = Scorer.of(model, against), ScoreOptions.within(options)
    recipe = Recipe.of("scores", scoring, named_by=2, corpus=source, model=model, against=against)

    def write(draft: Draft) -> Outcome:
        extras, earlier = ScoreExtras.within(options), job.earlier_work(recipe)
        return write_scores(scorer, source, reading, extras, earlier, job.workers, draft)

    return job.produce(recipe, write)


def forecast(job: Job, options: ModelsAndCorpus, expansion: int = EXPANSION) -> int:
    model, against = open_models(job, options)
    reading = reading_bytes(*open_corpus(job, options, model), expansion)
    return Scorer.of(model, against).size() + reading


def open_models(job: Job, options: ScoringModels) -> tuple[Run, Run | None]:
    model = job.open("model", options.model)
    return model, job.open("model", options.against) if options.against else None


def open_corpus(job: Job, options: GivenCorpus, model: Run) -> tuple[Source, Reading]:
    return job.fetch(options.corpus, options.sha256), Reading.of(options, tokenizer_of(model))


score_text = define("score_text", Options, build, forecast)

if __name__ == "__main__":
    score_text()
