"""A `tokens` run -> the tables `ngrams_1` … `ngrams_N`."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from charlm.arrays.ranking import largest
from charlm.ngram.keys import GROUP
from charlm.phrases import tables
from charlm.phrases.census import Census
from charlm.phrases.grouping.groups import Groups
from charlm.phrases.options import CountOptions
from charlm.phrases.stopwords import Sieve, StopWords
from charlm.phrases.streams import CountStreams
from charlm.phrases.tally import Tally
from charlm.runtime.workers import Workers
from charlm.store import novelty
from charlm.store.draft import Draft, Outcome, PartNumber
from charlm.store.run import Run
from charlm.tokens.stored import Tokens

SHOWN = 3


@dataclass(frozen=True)
class _Counted:
    order: int
    rows: int
    frequent: pl.DataFrame


@dataclass(frozen=True)
class _Writer:
    options: CountOptions
    sieve: Sieve
    groups: Groups | None
    sizes: np.ndarray
    """Each group's tokens."""
    draft: Draft

    def __call__(self, part: PartNumber, tally: Tally) -> _Counted:
        tally, order = tally.at_least(self.options.min_count), len(tally.words)
        tally = tally.of_words(*self.sieve.masks()) if self.options.sifts else tally
        if len(tally.rows) or part == (0, 0):
            self.draft.write(tables.ngrams(order), tally.spelled() | self._figures(tally), part)
        return _Counted(order, len(tally.rows), self._most_frequent(tally))

    def _figures(self, tally: Tally) -> dict[str, object]:
        if not self.groups:
            return dict(tally.figures)
        numbers, counts = tally.figures[GROUP], tally.figures["count"]
        rates = counts / self.sizes.take(numbers) * 1e6
        return {**tally.figures, GROUP: self.groups.spelled(numbers), "per_million": rates}

    def _most_frequent(self, tally: Tally) -> pl.DataFrame:
        """Found here, since reading the tables again would slow every run."""
        repeated = tally.figures["count"] > 1
        tally = tally.only(np.flatnonzero(repeated)) if repeated.any() else tally
        tally = tally.of_words(*self.sieve.masks())
        tally = tally.only(np.sort(largest(tally.figures["count"], SHOWN)))
        vocabulary = self.sieve.vocabulary.words()
        words = [vocabulary.take(tally.places(n)).to_pylist() for n in range(len(tally.words))]
        ngrams = pl.Series([" ".join(ngram) for ngram in zip(*words, strict=True)], dtype=pl.String)
        order = np.full(len(ngrams), len(words))
        return pl.DataFrame(
            {"order": order, "ngram": ngrams, **dict(sorted(self._figures(tally).items()))}
        )


def write_counts(
    upstream: Run, options: CountOptions, listed: list[str] | None, workers: Workers, draft: Draft
) -> Outcome:
    tokens = Tokens.of(upstream)
    workers = tokens.beside_vocabulary(workers)
    stop_words = StopWords.of(tokens, listed or options.stopwords).kept_in(draft)
    groups = Groups.find(tokens, options, draft.scratch, workers) if options.by else None
    sizes = groups.write_totals(workers, draft)["tokens"].to_numpy() if groups else np.zeros(0)
    orders = range(1, options.order + 1)
    write = _Writer(options, Sieve(stop_words, tokens), groups, sizes, draft)
    streams = CountStreams(tokens, options.order, options.document_frequency, groups)
    parts = Census(orders, tokens.words, write, draft.scratch).take([streams], len(sizes), workers)
    novelty.inherit(draft, upstream)
    ngrams = [sum(part.rows for part in parts if part.order == order) for order in orders]
    frequent = pl.concat(part.frequent for part in parts).sort(
        "order", "count", descending=[False, True], maintain_order=True
    )
    preview = frequent.group_by("order", maintain_order=True).head(SHOWN)
    metrics = {"ngrams": ngrams, "stopwords": stop_words.languages}
    return Outcome(tokens.metrics | metrics, preview.to_dicts())
