"""A corpus and phrases -> `matches`, each with the text around it."""

from typing import Literal, Self

from pydantic import model_validator

from charlm.frame import define
from charlm.jobs.job import Job
from charlm.jobs.options import JobOptions
from charlm.jobs.recipe import Recipe
from charlm.jobs.showing import ShowOptions, note_lost_answer
from charlm.options import option
from charlm.phrases.matching import concordance
from charlm.phrases.matching.concordance import ConcordanceOptions, Search, write_matches
from charlm.sources import lines_of
from charlm.store.draft import Draft, Outcome
from charlm.store.run import Run
from charlm.text.options import TokenOptions
from charlm.tokens.options import GivenCorpus, Reading
from charlm.tokens.size import reading_bytes


class SearchOptions(ConcordanceOptions, TokenOptions, GivenCorpus):
    tokenizer: Literal["words", "ascii", "whitespace", "chars"] = option("words", "What a token is")
    segment: Literal["line", "document"] = option("line", "The span that no phrase crosses")

    @model_validator(mode="after")
    def _has_phrases(self) -> Self:
        if not (self.phrase or self.phrases):
            raise ValueError("Give --phrase, or a file as --phrases.")
        return self


class Options(SearchOptions, ShowOptions, JobOptions):
    main = ("corpus", "phrase", "phrases", "width", "meta", "top", "export", "out")


def build(job: Job, options: Options) -> Run:
    file = job.fetch(options.phrases) if options.phrases else None
    listed = lines_of(file, options.encoding, "--phrases", "phrase") if file else []
    phrases = list(dict.fromkeys([*options.phrase, *map(str.strip, listed)]))
    source, tokenizer = job.fetch(options.corpus, options.sha256), options.as_tokenizer()
    recipe = Recipe.of("matches", SearchOptions.within(options), corpus=source, phrases=file)

    def write(draft: Draft) -> Outcome:
        search, reading = Search(phrases, options.width, tokenizer), Reading.of(options, tokenizer)
        return write_matches(search, source, reading, job.earlier_work(recipe), job.workers, draft)

    run = job.produce(recipe.tokenizing(tokenizer), write)
    note_lost_answer(job, run)
    if not (options.top or options.export):
        return run
    rows = concordance.first_matches(run, options.top)
    job.export(rows, ["left", "match", "right"])
    return run.showing(concordance.lines_of(rows)) if options.top else run


def forecast(job: Job, options: Options) -> int:
    reading = Reading.of(options, options.as_tokenizer())
    return reading_bytes(job.fetch(options.corpus, options.sha256), reading, concordance.EXPANSION)


find_phrases = define("find_phrases", Options, build, forecast)

if __name__ == "__main__":
    find_phrases()
