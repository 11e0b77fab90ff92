"""Some phrases -> the table `series`: their counts in each group."""

from functools import partial

import numpy as np

from charlm.ngram.keys import GROUP
from charlm.phrases import tables
from charlm.phrases.matching.phrases import Pattern, Phrases, spelt
from charlm.phrases.trends.timeline import Timeline
from charlm.runtime.workers import Workers
from charlm.store.draft import Draft


def write_series(
    timeline: Timeline, patterns: list[Pattern], order: int, workers: Workers, draft: Draft
) -> None:
    times, totals = len(timeline.names), timeline.loaded()[1].totals
    count = partial(_count_in, timeline, Phrases.of(patterns))
    counts = np.zeros(len(patterns) * (times + 1), np.int64)
    shards = list(timeline.groups.tokens.shards)
    for cells, own in workers.map("Counting the series", count, shards):
        counts[cells] += own
    counts = counts.reshape(-1, times + 1)[:, :times]
    longest = max([order, *map(len, patterns)])
    padded = [spelt(own) + [None] * (longest - len(own)) for own in patterns]
    words = {f"w{n + 1}": [own[n] for own in padded for _ in range(times)] for n in range(longest)}
    figures = {"count": counts.ravel(), "per_million": (counts / totals * 1e6).ravel()}
    draft.write(tables.series(longest), words | {GROUP: timeline.names * len(patterns)} | figures)


def _count_in(timeline: Timeline, phrases: Phrases, shard: int) -> tuple[np.ndarray, np.ndarray]:
    segments = timeline.groups.tokens.segments(shard)
    starts, numbers = phrases.find(segments)
    docs = np.repeat(segments.docs, segments.lengths).take(starts)
    times = timeline.loaded()[1].times.take(timeline.numbers(shard).take(docs))
    return np.unique(numbers * (len(timeline.names) + 1) + times, return_counts=True)
