"""A `tokens` run -> `trends` and `series`."""

from functools import partial

import numpy as np
import polars as pl

from charlm.ngram.keys import GROUP
from charlm.options import REQUIRED, option
from charlm.phrases import tables
from charlm.phrases.census import Census
from charlm.phrases.findings.rows import WORDS, Findings
from charlm.phrases.grouping.groups import Groups
from charlm.phrases.matching.phrases import patterns_of
from charlm.phrases.options import (
    BY_HELP,
    GroupOptions,
    MinCount,
    MinDocuments,
    Order,
    PhraseOptions,
)
from charlm.phrases.stopwords import Sieve, StopWords
from charlm.phrases.streams import CountStreams
from charlm.phrases.tally import Tally
from charlm.phrases.trends.mantel import tested
from charlm.phrases.trends.series import write_series
from charlm.phrases.trends.timeline import Timeline
from charlm.runtime.workers import Workers
from charlm.store import novelty
from charlm.store.draft import Draft, Outcome, PartNumber
from charlm.store.run import Run
from charlm.tokens.stored import Tokens

IN_SERIES = 50
"""Of the rising n-grams, and of the falling ones."""
BYTES_PER_DOCUMENT = 50
SHOWN = 10


class TrendOptions(GroupOptions, PhraseOptions):
    """Trends"""

    by: str = option(REQUIRED, BY_HELP, title="COLUMN", min_length=1)
    order: Order = 1
    min_count: MinCount = 5
    min_documents: MinDocuments = 1
    phrase: list[str] = option([], "A phrase to follow too, of any length", title="TEXT")


def write_trends(
    upstream: Run, options: TrendOptions, listed: list[str] | None, workers: Workers, draft: Draft
) -> Outcome:
    tokens = Tokens.of(upstream)
    asked = patterns_of(options.phrase, tokens.tokenizer)
    workers = tokens.beside_vocabulary(workers)
    workers = workers.beside(tokens.first_docs[-1] * BYTES_PER_DOCUMENT, "The list of documents")
    stop_words = StopWords.of(tokens, listed or options.stopwords).kept_in(draft)
    groups = Groups.find(tokens, options, draft.scratch, workers)
    timeline = Timeline.of(groups, groups.write_totals(workers, draft), draft.scratch, workers)
    write = partial(_write, timeline, options, Sieve(stop_words, tokens), draft)
    census = Census(range(options.order, options.order + 1), tokens.words, write, draft.scratch)
    streams = CountStreams(tokens, options.order, groups=timeline.numbers)
    rows = sum(census.take([streams], tokens.first_docs[-1], workers))

    findings = Findings(draft, "trends", options.model_dump(), tokens.tokenizer)
    rising, falling = (findings.trending(IN_SERIES, sign) for sign in (1, -1))
    chosen = dict.fromkeys([*pl.concat([rising, falling]).select(WORDS).rows(), *map(tuple, asked)])
    write_series(timeline, list(map(list, chosen)), options.order, workers, draft)
    novelty.inherit(draft, upstream)
    metrics = {"trends": rows, "groups": len(timeline.names), "stopwords": stop_words.languages}
    preview = findings.with_those_asked_for(pl.concat([rising.head(SHOWN), falling.head(SHOWN)]))
    return Outcome(tokens.metrics | metrics, preview.to_dicts())


def _write(
    timeline: Timeline,
    options: TrendOptions,
    sieve: Sieve,
    draft: Draft,
    part: PartNumber,
    tally: Tally,
) -> int:
    """Takes each n-gram's count in each document."""
    _, documents, spread = timeline.loaded()
    bounds = np.append(tally.firsts(), len(tally.rows))
    counts, numbers = (tally.figures[name].astype(np.int64) for name in ("count", GROUP))
    totals, scores = tested(bounds, counts, numbers, documents, *spread)
    figures = dict(zip(("count", "documents", "peak"), totals.reshape(-1, 3).T, strict=True))
    tally = Tally(tally.words, tally.rows[bounds[:-1]], figures | {"score": scores})
    tally = tally.at_least(options.min_count).at_least(options.min_documents, "documents")
    tally = tally.of_words(*sieve.masks()) if options.sifts else tally.of_words(sieve.masks()[0])
    peaks = pl.Series(timeline.names).gather(tally.figures["peak"])
    if len(tally.rows) or part == (0, 0):
        columns = tally.spelled() | tally.figures | {"peak": peaks}
        draft.write(tables.trends(len(tally.words)), columns, part)
    return len(tally.rows)
