"""A `tokens` run -> a `model` run."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from charlm.arrays import files as array_files
from charlm.lm import tables
from charlm.lm.arpa.writer import write_arpa
from charlm.lm.estimate.adjusted import Columns, Pruning, followers, range_counts
from charlm.lm.estimate.corpus import ModelCorpus
from charlm.lm.estimate.discounts import discounts_from, kneser_ney_layout, unigrams
from charlm.lm.model import typography
from charlm.lm.model.stored import StoredModel
from charlm.lm.options import ModelOptions
from charlm.lm.score.documents import Totals
from charlm.ngram.keys import POSITION, Layout, bits_for
from charlm.ngram.ranges import Range
from charlm.ngram.shuffle import Shards, map_ranges
from charlm.runtime.workers import Workers
from charlm.store import novelty
from charlm.store.draft import Draft, Outcome
from charlm.store.manifest import Metrics
from charlm.store.run import Run
from charlm.text.joining import Typography
from charlm.tokens.stored import Tokens, kept_in

SCORING_BYTES_PER_TOKEN = 80


@dataclass
class _Written:
    ngrams: np.ndarray
    """[order] Rows written."""
    lost: np.ndarray
    """[order] The summed counts of pruned n-grams."""
    counts_of_counts: np.ndarray
    """[order, 4]"""
    unigrams: Path | None = None
    """The file with a range's share of them."""

    @classmethod
    def nothing(cls, order: int) -> _Written:
        return cls(np.zeros(order, int), np.zeros(order, int), np.zeros((order, 4), int))


def write_model(
    upstream: Run,
    learn_typography: Callable[[], Typography],
    options: ModelOptions,
    listed: pl.Series | None,
    workers: Workers,
    draft: Draft,
) -> Outcome:
    tokens = Tokens.of(upstream)
    workers = tokens.beside_vocabulary(workers, copies=2)
    corpus = ModelCorpus.prepare(tokens, options, listed, draft.scratch, workers)
    streams = [partial(corpus.training, shard) for shard in tokens.shards]
    shards = Shards(streams, tokens.first_tokens[-1], tokens.largest_shard)
    write = partial(_write_range, corpus.pruning, draft)
    parts = map_ranges(shards, _layout(corpus), write, draft.scratch, workers)
    shares = [part.unigrams for part in parts if part.unigrams]
    parts += workers.map("Summing unigrams", partial(_write_unigrams, corpus, draft), [shares])
    novelty.inherit(draft, upstream)
    typography.keep(learn_typography(), corpus.lexicon(), draft)
    tokenizer = kept_in(draft, tokens.tokenizer)

    metrics: Metrics = {"ngrams": np.sum([part.ngrams for part in parts], axis=0).tolist()}
    if options.smoothing == "kneser-ney":
        counts_of_counts = np.sum([part.counts_of_counts for part in parts], axis=0)
        metrics["discounts"] = [discounts_from(counts) for counts in counts_of_counts]
    if options.holdout or options.arpa:
        files = [draft.files(f"order_{n}") for n in range(1, options.order + 1)]
        stored = StoredModel(
            files, tokenizer, options.smoothing, options.alpha, metrics, draft.path
        )
        stored, workers = stored.as_draft(workers)
        if options.holdout:
            metrics = metrics | _holdout_metrics(corpus, stored, workers)
        if options.arpa:
            workers.map("Writing ARPA", partial(_write_arpa, stored, workers.here()), [draft])
    return Outcome(tokens.metrics | metrics)


def _write_arpa(stored: StoredModel, workers: Workers, draft: Draft) -> None:
    write_arpa(stored.shared(), workers, draft)


def _layout(corpus: ModelCorpus) -> Layout:
    if corpus.options.smoothing == "kneser-ney":
        return kneser_ney_layout(corpus.options.order, corpus.words)
    positions = corpus.tokens.first_tokens[-1] + 2 * corpus.tokens.first_segments[-1]
    return Layout(corpus.options.order, bits_for(corpus.words), ((POSITION, bits_for(positions)),))


def _write_range(pruning: Pruning, draft: Draft, counting: Range[_Written]) -> _Written:
    top = len(pruning.thresholds)
    written = _Written.nothing(top)
    for counted in range_counts(counting.rows, counting.orders, pruning):
        order, columns, size = counted.order, counted.columns, len(counted.columns["word"])
        if order == counting.orders[-1] < top:
            columns |= _continued(counting.continuations, order + 1, size, pruning)
        if order == 1:
            written.unigrams = draft.scratch / f"{counting.part[0]}.unigrams"
            share = {"rows": pl.DataFrame(columns), "followers": followers(counting.rows)}
            array_files.save(written.unigrams, share)
            continue
        if size or counting.part == (0, 0):
            draft.write(tables.model_order(order), columns, counting.part)
        written.ngrams[order - 1] = size
        written.lost[order - 1] = counted.lost
        written.counts_of_counts[order - 1] = counted.counts_of_counts
    return written


def _continued(pieces: list[_Written], order: int, size: int, pruning: Pruning) -> Columns:
    """For the one n-gram, if any, whose continuations of this order were counted in pieces."""
    columns = {"children": sum(piece.ngrams[order - 1] for piece in pieces)}
    if pruning.affects(order):
        columns["pruned"] = sum(piece.lost[order - 1] for piece in pieces)
    return {name: np.full(size, total) for name, total in columns.items()}


def _write_unigrams(corpus: ModelCorpus, draft: Draft, shares: list[Path]) -> _Written:
    order, kneser_ney = corpus.options.order, corpus.options.smoothing == "kneser-ney"
    rows = (array_files.load_frame(file, "rows") for file in shares)
    seconds = (array_files.load_numbers(file, "followers")[0] for file in shares)
    written = _Written.nothing(order)
    columns, written.counts_of_counts[0] = unigrams(
        rows, seconds if kneser_ney and order > 1 else None, corpus.words, corpus.surviving
    )
    draft.write(tables.model_order(1), {"token": corpus.lexicon(), **columns})
    counts = columns["count"][1:]
    written.ngrams[0] = len(counts) if kneser_ney else np.count_nonzero(counts)
    return written


def _holdout_metrics(corpus: ModelCorpus, stored: StoredModel, workers: Workers) -> Metrics:
    shards = [shard for shard, (size, _) in enumerate(corpus.held_out_sizes) if size]
    workers = workers.at_most(corpus.tokens.largest_shard * SCORING_BYTES_PER_TOKEN)
    parts = workers.map("Scoring the holdout", partial(_score, corpus, stored, shards[0]), shards)
    return Totals.of(parts).as_holdout(stored.figures[1])


def _score(corpus: ModelCorpus, stored: StoredModel, first_shard: int, shard: int) -> Totals:
    stream, model = corpus.held_out(shard), stored.shared()
    marked = corpus.tokens.tokenizer.marked
    ends = np.full(len(stream.lengths), marked)
    scores, _, oov = model.ngrams.scores(stream.ids, stream.lengths, marked, ends)
    # In one long stream, the shard before scores this one's first tokens, with their context.
    skipped = 0 if marked or shard == first_shard else model.ngrams.order - 1
    return Totals.from_scores(np.log10(scores[skipped:]), oov[skipped:])
