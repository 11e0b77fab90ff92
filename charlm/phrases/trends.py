"""A `tokens` run -> `trends` and `series`.

The test is Mantel's (1963) for a linear trend, z = r √(n − 1), over all n documents. r correlates a
document's place in time with the root of the n-gram's rate in it. Each document is one
observation, so that no single one can give a high z, however often it repeats a word.
"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from charlm.arrays import files as array_files
from charlm.arrays.compiled import Floats, Int32s, Int64s, kernel
from charlm.errors import InputError
from charlm.ngram.keys import GROUP
from charlm.options import REQUIRED, option
from charlm.phrases import tables
from charlm.phrases.census import Census
from charlm.phrases.findings.rows import WORDS, Findings
from charlm.phrases.grouping.groups import Groups, in_their_order
from charlm.phrases.matching.phrases import Pattern, Phrases, patterns_of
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
from charlm.runtime.workers import Workers, once_per_process
from charlm.store import novelty
from charlm.store.draft import Draft, Outcome, Part
from charlm.store.run import Run
from charlm.tokens.stored import Tokens

IN_SERIES = 50
"""Of the rising n-grams, and of the falling ones."""
BYTES_PER_DOCUMENT = 50
SHOWN = 10


class TrendOptions(GroupOptions, PhraseOptions):
    """Trends"""

    by: str = option(REQUIRED, BY_HELP, min_length=1)
    order: Order = 1
    min_count: MinCount = 5
    min_documents: MinDocuments = 1
    phrase: list[str] = option([], "A phrase to have in series too", title="TEXT")


class _Documents(NamedTuple):
    """Sorted by time. Those without a time or a token come last, and do not count."""

    times: Int32s
    tokens: Int32s
    totals: Floats
    """[times] The tokens of each."""


@dataclass(frozen=True)
class _Timeline:
    groups: Groups
    names: list[str]
    """Of the groups that have tokens, in order."""
    file: Path

    @classmethod
    def of(
        cls, groups: Groups, totals: pl.DataFrame, scratch: Path, workers: Workers
    ) -> "_Timeline":
        names = in_their_order(totals.filter(pl.col("tokens") > 0)["group"].drop_nulls()).to_list()
        if len(names) < 2:
            raise InputError(f"Trends need text in two groups of --by {groups.by}.")
        timeline = cls(groups, names, scratch / "timeline.arrow")
        found = workers.map("Dating documents", timeline.dated, list(groups.tokens.shards))
        times, tokens = map(np.concatenate, zip(*found, strict=True))
        by_time = np.argsort(times, kind="stable")
        numbers = np.empty(len(times), np.int32)
        numbers[by_time] = np.arange(len(times))
        sums = np.bincount(times, tokens)[: len(names)]
        documents = _Documents(times[by_time], tokens[by_time], sums)
        array_files.save(timeline.file, {"numbers": numbers, **documents._asdict()})
        return timeline

    def dated(self, shard: int) -> tuple[np.ndarray, np.ndarray]:
        """The time and the tokens of each of its documents."""
        places = {name: time for time, name in enumerate(self.names)}
        by_group = [places.get(name, len(places)) for name in self.groups.names().to_list()]
        times, tokens = np.array(by_group).take(self.groups(shard)), self.groups.sizes(shard)
        return np.where(tokens, times, len(places)).astype(np.int32), tokens.astype(np.int32)

    @once_per_process
    def loaded(self) -> tuple[np.ndarray, _Documents, tuple[int, float, float]]:
        """Each document's number by time; the documents; and their count, mean time and spread."""
        numbers, *arrays = array_files.load_numbers(self.file, "numbers", *_Documents._fields)
        times = arrays[0][arrays[0] < len(self.names)]
        return numbers, _Documents(*arrays), (len(times), float(times.mean()), float(times.std()))

    def numbers(self, shard: int) -> np.ndarray:
        firsts = self.groups.tokens.first_docs
        return self.loaded()[0][firsts[shard] : firsts[shard + 1]]


def write_trends(
    upstream: Run, options: TrendOptions, listed: list[str] | None, workers: Workers, draft: Draft
) -> Outcome:
    tokens = Tokens.of(upstream)
    asked = _asked_for(options, tokens)
    workers = tokens.beside_vocabulary(workers)
    workers = workers.beside(tokens.first_docs[-1] * BYTES_PER_DOCUMENT, "The list of documents")
    stop_words = StopWords.of(tokens, listed or options.stopwords).kept_in(draft)
    groups = Groups.find(tokens, options, draft.scratch, workers)
    timeline = _Timeline.of(groups, groups.write_totals(workers, draft), draft.scratch, workers)
    write = partial(_write, timeline, options, Sieve(stop_words, tokens), draft)
    census = Census(range(options.order, options.order + 1), tokens.words, write, draft.scratch)
    streams = CountStreams(tokens, options.order, groups=timeline.numbers)
    rows = sum(census.take([streams], tokens.first_docs[-1], workers))

    findings = Findings(draft, "trends", options.model_dump(), tokens.tokenizer)
    rising, falling = (findings.trending(IN_SERIES, sign) for sign in (1, -1))
    chosen = dict.fromkeys([*pl.concat([rising, falling]).select(WORDS).rows(), *map(tuple, asked)])
    _write_series(timeline, list(map(list, chosen)), options.order, workers, draft)
    novelty.inherit(draft, upstream)
    metrics = {"trends": rows, "groups": len(timeline.names), "stopwords": stop_words.languages}
    preview = pl.concat([rising.head(SHOWN), falling.head(SHOWN)]).drop(WORDS)
    return Outcome(tokens.metrics | metrics, preview.to_dicts())


def _asked_for(options: TrendOptions, tokens: Tokens) -> list[Pattern]:
    patterns = patterns_of(options.phrase, tokens.tokenizer)
    for phrase, own in zip(options.phrase, patterns, strict=True):
        if len(own) != options.order:
            raise InputError(
                f"--phrase: {phrase!r} has {len(own)} token(s). Give --order {len(own)}."
            )
    return patterns


def _write(
    timeline: _Timeline, options: TrendOptions, sieve: Sieve, draft: Draft, part: Part, tally: Tally
) -> int:
    """Takes each n-gram's count in each document."""
    _, documents, spread = timeline.loaded()
    bounds = np.append(tally.firsts(), len(tally.rows))
    counts, numbers = (tally.figures[name].astype(np.int64) for name in ("count", GROUP))
    totals, scores = _tested(bounds, counts, numbers, documents, *spread)
    figures = dict(zip(("count", "documents", "peak"), totals.reshape(-1, 3).T, strict=True))
    tally = Tally(tally.words, tally.rows[bounds[:-1]], figures | {"score": scores})
    tally = tally.at_least(options.min_count).at_least(options.min_documents, "documents")
    tally = tally.of_words(*sieve.masks()) if options.sifts else tally.of_words(sieve.masks()[0])
    peaks = pl.Series(timeline.names).gather(tally.figures["peak"])
    if len(tally.rows) or part == (0, 0):
        columns = tally.spelled() | tally.figures | {"peak": peaks}
        draft.write(tables.trends(len(tally.words)), columns, part)
    return len(tally.rows)


@kernel
def _tested(
    bounds: Int64s,
    counts: Int64s,
    numbers: Int64s,
    documents: _Documents,
    size: int,
    mean_time: float,
    time_spread: float,
) -> tuple[Int64s, Floats]:
    """Each n-gram's count, documents and peak; and its z."""
    times, tokens, totals = documents
    figures, scores = np.zeros((len(bounds) - 1, 3), np.int64), np.zeros(len(bounds) - 1)
    for gram in range(len(scores)):
        roots = squares = products = highest = 0.0
        last_time = in_group = -1
        for row in range(bounds[gram], bounds[gram + 1]):
            time, rate = times[numbers[row]], counts[row] / tokens[numbers[row]]
            if time == len(totals):
                break
            figures[gram, 0] += counts[row]
            figures[gram, 1] += 1
            roots += np.sqrt(rate)
            squares += rate
            products += np.sqrt(rate) * (time - mean_time)
            in_group = counts[row] + (in_group if time == last_time else 0)
            last_time = time
            if in_group / totals[time] > highest:
                highest, figures[gram, 2] = in_group / totals[time], time
        variance = squares / size - (roots / size) ** 2
        if variance > 1e-12 * squares / size:
            scores[gram] = products / size / np.sqrt(variance) / time_spread * np.sqrt(size - 1)
    return figures.ravel(), scores


def _write_series(
    timeline: _Timeline, patterns: list[Pattern], order: int, workers: Workers, draft: Draft
) -> None:
    times, totals = len(timeline.names), timeline.loaded()[1].totals
    count = partial(_count_in, timeline, Phrases.of(patterns))
    counts = np.zeros(len(patterns) * (times + 1), np.int64)
    for cells, own in workers.map(
        "Counting the series", count, list(timeline.groups.tokens.shards)
    ):
        counts[cells] += own
    counts = counts.reshape(-1, times + 1)[:, :times]
    words = {
        f"w{n + 1}": [pattern[n] or "*" for pattern in patterns for _ in range(times)]
        for n in range(order)
    }
    figures = {"count": counts.ravel(), "per_million": (counts / totals * 1e6).ravel()}
    draft.write(tables.series(order), words | {GROUP: timeline.names * len(patterns)} | figures)


def _count_in(timeline: _Timeline, phrases: Phrases, shard: int) -> tuple[np.ndarray, np.ndarray]:
    segments = timeline.groups.tokens.segments(shard)
    starts, numbers = phrases.find(segments)
    docs = np.repeat(segments.docs, segments.lengths).take(starts)
    times = timeline.loaded()[1].times.take(timeline.numbers(shard).take(docs))
    return np.unique(numbers * (len(timeline.names) + 1) + times, return_counts=True)
