"""A `tokens` run -> a `model` run."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from charlm.lm import tables
from charlm.lm.adjusted import POSITION, Columns, followers, range_counts
from charlm.lm.arpa_writer import write_arpa
from charlm.lm.corpus import ModelCorpus
from charlm.lm.estimate import discounts_from, kneser_ney_layout, unigrams
from charlm.lm.options import ModelOptions
from charlm.lm.scoring import Totals, score_ids
from charlm.lm.stored import StoredModel
from charlm.ngram.grams import Rows
from charlm.ngram.keys import Layout, bits_for
from charlm.ngram.shuffle import map_ranges
from charlm.store import arrays, novelty
from charlm.store.draft import Draft, Outcome
from charlm.store.run import Metrics, Run
from charlm.tokens.stored import Tokens
from charlm.workers import Workers, once_per_process


@dataclass(frozen=True)
class _Written:
    ngrams: np.ndarray
    """[order] Rows written."""
    counts_of_counts: np.ndarray
    """[order, 4]"""

    @classmethod
    def nothing(cls, order: int) -> "_Written":
        return cls(np.zeros(order, np.int64), np.zeros((order, 4), np.int64))


def write_model(
    upstream: Run, options: ModelOptions, listed: pl.Series | None, workers: Workers, draft: Draft
) -> Outcome:
    tokens = Tokens.of(upstream)
    workers = tokens.beside_vocabulary(workers, copies=2)
    corpus = ModelCorpus.prepare(tokens, options, listed, draft.scratch, workers)
    streams = [partial(corpus.training, shard) for shard in tokens.shards]
    write = partial(_write_range, options.thresholds, draft)
    parts = map_ranges(
        streams, tokens.first_tokens[-1], _layout(corpus), write, draft.scratch, workers
    )
    parts += workers.map("Summing unigrams", partial(_write_unigrams, corpus, draft), [len(parts)])
    novelty.inherit(draft, upstream)

    metrics: Metrics = {"ngrams": np.sum([part.ngrams for part in parts], axis=0).tolist()}
    if options.smoothing == "kneser-ney":
        counts_of_counts = np.sum([part.counts_of_counts for part in parts], axis=0)
        metrics["discounts"] = [discounts_from(counts) for counts in counts_of_counts]
    if options.holdout or options.arpa:
        stored = StoredModel(draft.path, tokens.options, options.smoothing, options.alpha, metrics)
        workers = stored.beside(workers)
        if options.holdout:
            metrics = metrics | _holdout_metrics(corpus, stored, workers)
        if options.arpa:
            workers.map("Writing ARPA", partial(write_arpa, stored, workers.here()), [draft])
    return Outcome(tokens.metrics | metrics)


def _layout(corpus: ModelCorpus) -> Layout:
    if corpus.options.smoothing == "kneser-ney":
        return kneser_ney_layout(corpus.options.order, corpus.words)
    positions = corpus.tokens.first_tokens[-1] + 2 * corpus.tokens.first_segments[-1]
    return Layout(corpus.options.order, bits_for(corpus.words), ((POSITION, bits_for(positions)),))


def _write_range(thresholds: list[int], draft: Draft, part: int, rows: Rows) -> _Written:
    written = _Written.nothing(len(thresholds))
    for counted in range_counts(rows, thresholds):
        order, size = counted.order, len(counted.columns["word"])
        if order == 1:
            share = {"rows": pl.DataFrame(counted.columns), "followers": followers(rows)}
            arrays.save(draft.scratch / f"{part}.unigrams", share)
            continue
        if size or part == 0:
            draft.write(tables.model_order(order), counted.columns, part)
        written.ngrams[order - 1], written.counts_of_counts[order - 1] = (
            size,
            counted.counts_of_counts,
        )
    return written


def _write_unigrams(corpus: ModelCorpus, draft: Draft, parts: int) -> _Written:
    def share(part: int) -> tuple[Columns, np.ndarray]:
        rows, seconds = arrays.load(draft.scratch / f"{part}.unigrams", "rows", "followers")
        return {f.name: rows.field(f.name).to_numpy() for f in rows.type}, seconds.to_numpy()

    order, kneser_ney = corpus.options.order, corpus.options.smoothing == "kneser-ney"
    written = _Written.nothing(order)
    columns, written.counts_of_counts[0] = unigrams(
        map(share, range(parts)), corpus.words, corpus.surviving, adjust=kneser_ney and order > 1
    )
    draft.write(tables.model_order(1), {"token": corpus.lexicon(), **columns})
    counts = columns["count"][1:]
    written.ngrams[0] = len(counts) if kneser_ney else np.count_nonzero(counts)
    return written


def _holdout_metrics(corpus: ModelCorpus, stored: StoredModel, workers: Workers) -> Metrics:
    shards = [shard for shard, (size, _) in enumerate(corpus.held_out_sizes) if size]
    parts = workers.map("Scoring the holdout", partial(_score, corpus, stored, shards[0]), shards)
    metrics = Totals.of(parts).metrics(stored.is_stupid)
    return {"holdout_tokens": metrics.pop("tokens"), **metrics}


def _score(corpus: ModelCorpus, stored: StoredModel, first_shard: int, shard: int) -> Totals:
    stream, model = corpus.held_out(shard), once_per_process(StoredModel.load, stored)
    marked = corpus.tokens.options.segment != "none"
    scores, oov = score_ids(model.ngrams, stream.ids, stream.lengths, marked)
    # In one long stream, the shard before scores this one's first tokens, with their context.
    skipped = 0 if marked or shard == first_shard else model.ngrams.order - 1
    return Totals.from_scores(scores[skipped:], oov[skipped:])
