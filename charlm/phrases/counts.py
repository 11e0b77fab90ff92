"""A `tokens` run -> the tables `ngrams_1` … `ngrams_N`."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from charlm.arrays.ranking import largest
from charlm.ngram.keys import GROUP
from charlm.phrases import tables
from charlm.phrases.census import Census
from charlm.phrases.grouping.groups import Groups
from charlm.phrases.options import CountOptions
from charlm.phrases.streams import CountStreams
from charlm.phrases.tally import Tally
from charlm.runtime.workers import Workers
from charlm.store import novelty
from charlm.store.draft import Draft, Outcome, Part
from charlm.store.run import Run
from charlm.tokens.stored import Tokens

SHOWN = 3


@dataclass(frozen=True)
class _Part:
    order: int
    rows: int
    frequent: pl.DataFrame


def write_counts(upstream: Run, options: CountOptions, workers: Workers, draft: Draft) -> Outcome:
    tokens = Tokens.of(upstream)
    workers = tokens.beside_vocabulary(workers)
    groups = Groups.find(tokens, options, draft.scratch, workers) if options.by else None
    orders = range(1, options.order + 1)
    write = partial(_write_part, tokens, options.min_count, groups, draft)
    parts = Census(orders, tokens.words, write, draft.scratch).take(
        [CountStreams(tokens, options.order, options.document_frequency, groups)],
        len(groups.names()) if groups else 0,
        workers,
    )
    novelty.inherit(draft, upstream)
    ngrams = [sum(part.rows for part in parts if part.order == order) for order in orders]
    frequent = pl.concat(part.frequent for part in parts).sort(
        "order", "count", descending=[False, True], maintain_order=True
    )
    preview = frequent.group_by("order", maintain_order=True).head(SHOWN)
    return Outcome(tokens.metrics | {"ngrams": ngrams}, preview.to_dicts())


def _write_part(
    tokens: Tokens, min_count: int, groups: Groups | None, draft: Draft, part: Part, tally: Tally
) -> _Part:
    tally = tally.at_least(min_count)
    order = len(tally.words)
    if len(tally.rows) or part == (0, 0):
        draft.write(tables.ngrams(order), tally.spelled() | _figures(tally, groups), part)
    return _Part(order, len(tally.rows), _most_frequent(tally, tokens, groups))


def _figures(tally: Tally, groups: Groups | None) -> dict[str, object]:
    named = {GROUP: groups.spelled(tally.figures[GROUP])} if groups else {}
    return {**tally.figures, **named}


def _most_frequent(tally: Tally, tokens: Tokens, groups: Groups | None) -> pl.DataFrame:
    repeated = tally.figures["count"] > 1
    tally = tally.only(np.flatnonzero(repeated)) if repeated.any() else tally
    tally = tally.of_words(tokens.wordlike())
    tally = tally.only(np.sort(largest(tally.figures["count"], SHOWN)))
    words = [tokens.words().take(tally.places(n)).to_pylist() for n in range(len(tally.words))]
    ngrams = pl.Series([" ".join(ngram) for ngram in zip(*words, strict=True)], dtype=pl.String)
    order = np.full(len(ngrams), len(words))
    figures = dict(sorted(_figures(tally, groups).items()))
    return pl.DataFrame({"order": order, "ngram": ngrams, **figures})
