"""Stored models -> a `model` run."""

from functools import partial
from operator import call

import numpy as np

from charlm.errors import InputError
from charlm.lm import tables
from charlm.lm.arpa.writer import write_arpa
from charlm.lm.estimate.holdout import Split
from charlm.lm.model import typography
from charlm.lm.model.stored import TextModel
from charlm.lm.refine.refining import Plan, Refined, refined
from charlm.lm.score.documents import ScoredDocuments, Totals
from charlm.ngram.ids import BEGIN
from charlm.runtime.memory import BudgetError
from charlm.runtime.progress import progress
from charlm.runtime.workers import Workers
from charlm.store import novelty
from charlm.store.draft import Draft, Outcome
from charlm.store.manifest import Metrics
from charlm.store.run import Run
from charlm.text.segments import Segments
from charlm.tokens.stored import kept_in

ROWS_IN_A_FILE = 1 << 21
_OUTDATED = (
    *("discounts", "negative_weights", "holdout_tokens", "oov", "perplexity"),
    *("perplexity_without_oov", "perplexity_before_tuning", "tuning_perplexity"),
)
"""The metrics of a model that no longer hold once it is changed."""


def write_refined(
    plan: Plan, runs: list[Run], arpa: bool, holdout: Split | None, workers: Workers, draft: Draft
) -> Outcome:
    """It all happens in this process."""
    if arpa and max(len(model.files) for model in plan.models) < 2:
        raise InputError("--arpa needs a model of order 2 or more.")
    try:
        workers = workers.here().beside(
            plan.size(), "Working on the model", "estimate with --prune"
        )
    except BudgetError as refusal:
        raise refusal.final() from None
    result = refined(plan, workers)
    model, metrics = result.model, _inherited(plan, runs, result, draft) | result.metrics
    kept_in(draft, model.tokenizer)
    typography.inherit(runs[0], draft)
    if result.is_rebuilt:
        _write_tables(model, workers, draft)
        metrics["ngrams"] = np.diff(np.maximum(model.ngrams.bounds, BEGIN)).tolist()
    else:
        for order, files in enumerate(plan.models[0].files, start=1):
            draft.adopt_table(tables.model_order(order), files)
    if plan.sample:
        metrics["tuning_perplexity"] = _totals(model, plan.sample).metrics("perplexity")[
            "perplexity"
        ]
    if holdout:
        parts = (_totals(model, holdout.segments(shard)) for shard in holdout.tokens.shards)
        metrics |= Totals.of(list(parts)).as_holdout("perplexity")
    if arpa:
        with progress("Writing ARPA"):
            write_arpa(model, workers, draft)
    return Outcome(metrics)


def _inherited(plan: Plan, runs: list[Run], result: Refined, draft: Draft) -> Metrics:
    first, *others = runs
    if others:
        novelty.inherit_all(draft, runs)
        return {}
    if novelty.SEEN in first.manifest.files:
        novelty.inherit(draft, first)
    outdated = _OUTDATED if result.is_rebuilt or plan.sample else ()
    return {name: value for name, value in first.manifest.metrics.items() if name not in outdated}


def _totals(model: TextModel, segments: Segments) -> Totals:
    documents = int(segments.docs.max(initial=-1)) + 1
    (totals,) = ScoredDocuments(model, segments, documents).totals([documents])
    return totals


def _write_tables(model: TextModel, workers: Workers, draft: Draft) -> None:
    """As for an imported model: with probabilities and backoffs."""
    ngrams, trie = model.ngrams, model.ngrams.trie

    def write(order: int, part: int, rows: range) -> None:
        own = slice(rows.start, rows.stop)
        columns: dict[str, object] = {
            "word": trie.words[own],
            "probability": trie.probabilities[own],
        }
        if order == 1:
            columns = {"token": model.lexicon.tokens[own], "weight": trie.probabilities[own]}
        if order < ngrams.order:
            children = np.diff(trie.starts[rows.start : rows.stop + 1])
            children[: int(rows.start == 0)] = 0
            columns |= {"backoff": trie.backoffs[own], "children": children}
        draft.write(tables.model_order(order), columns, part)

    tasks = [
        partial(write, order, part, rows[at : at + ROWS_IN_A_FILE])
        for order, rows in enumerate(map(ngrams.rows_of, range(1, ngrams.order + 1)), start=1)
        for part, at in enumerate(range(0, max(1, len(rows)), ROWS_IN_A_FILE))
    ]
    workers.map("Writing the model", call, tasks)
