"""The steps from stored models to a new one in memory: tune, mix, prune."""

from dataclasses import dataclass

import numpy as np

from charlm.arrays.hashing import StringTable
from charlm.arrays.ragged import spans_of
from charlm.errors import InputError
from charlm.lm.model import building
from charlm.lm.model.lexicon import Lexicon, as_scored
from charlm.lm.model.stored import StoredModel, TextModel
from charlm.lm.refine.evidence import Evidence, levels_of
from charlm.lm.refine.mixing import Component, mixed
from charlm.lm.refine.pruning import pruned
from charlm.lm.refine.tuning import Tuning
from charlm.lm.refine.vocabularies import WordMap, common_words
from charlm.ngram.ids import BEGIN, END, with_markers
from charlm.runtime.progress import progress
from charlm.runtime.workers import Workers
from charlm.store.manifest import Metrics
from charlm.text.segments import Segments

BYTES_PER_NGRAM = {"tuning": 32, "mixing": 55, "pruning": 30}
BYTES_PER_KEPT_NGRAM = 100
BYTES_PER_SAMPLED_LEVEL = 90


@dataclass(frozen=True)
class Plan:
    models: list[StoredModel]
    weights: list[float]
    """Empty where they are to be tuned, or else equal."""
    sample: Segments | None
    max_ngrams: int | None

    def size(self) -> int:
        """The memory that it needs. Models that are not tuned are only mapped."""
        sizes = [sum(model.metrics["ngrams"]) for model in self.models]
        counted = [n for n, model in zip(sizes, self.models, strict=True) if model.has_counts]
        needed = sum(model.size() for model in self.models)
        if self.sample:
            levels = sum(len(model.files) + 1 for model in self.models)
            tokens = len(self.sample.ids) + len(self.sample.lengths)
            needed += sum(counted) * BYTES_PER_NGRAM["tuning"]
            needed += levels * tokens * BYTES_PER_SAMPLED_LEVEL
        needed += sum(sizes) * BYTES_PER_NGRAM["mixing"] * (len(sizes) > 1)
        if self.max_ngrams and self.max_ngrams < sum(sizes):
            needed += sum(sizes) * BYTES_PER_NGRAM["pruning"]
            needed += self.max_ngrams * BYTES_PER_KEPT_NGRAM
        return needed


@dataclass(frozen=True)
class Refined:
    model: TextModel
    metrics: Metrics
    is_rebuilt: bool
    """False if it has the first model's n-grams and counts, which need not be written again."""


def refined(plan: Plan, workers: Workers) -> Refined:
    each, first = workers.stream, plan.models[0]
    is_counted = [bool(plan.sample) and own.has_counts for own in plan.models]
    pairs = zip(plan.models, is_counted, strict=True)
    models = [own.counted() if counted else own.load() for own, counted in pairs]
    tokens, maps = common_words([own.lexicon for own in models])
    if plan.max_ngrams and plan.max_ngrams < len(tokens) - BEGIN:
        raise InputError(
            f"--max-ngrams: the vocabulary alone has {len(tokens) - BEGIN:,} entries, and no word "
            "is dropped. Allow more, or estimate with --max-vocabulary."
        )
    lexicon = Lexicon(StringTable.of(*spans_of(tokens.to_arrow()))[0])
    weights = np.array(plan.weights or [1] * len(models), float)
    weights /= weights.sum()
    metrics: Metrics = {}
    if plan.sample:
        with progress("Tuning"):
            words = as_scored(lexicon.find(plan.sample.words)).take(plan.sample.ids)
            tuning = _tuning(plan, models, maps, words, plan.sample.lengths, weights, each)
            metrics["perplexity_before_tuning"] = tuning.perplexity()
            tuning.improve(with_weights=not plan.weights)
            weights, discounts = tuning.weights, [own.tolist() for own in tuning.discounts]
            for model, own in zip(models, discounts, strict=True):
                if own:
                    building.kneser_ney(model.ngrams, own, each)
            metrics |= {"discounts": discounts[0]} if len(models) == 1 else {}

    ngrams = models[0].ngrams
    if is_rebuilt := len(models) > 1:
        with progress("Mixing"):
            ngrams = mixed(
                list(map(Component, (own.ngrams for own in models), maps, weights, strict=True)),
                each,
            )
        metrics["weights"] = weights.tolist()
    del models
    if plan.max_ngrams and plan.max_ngrams < len(ngrams.trie.words) - BEGIN:
        metrics.pop("discounts", None)
        metrics["ngrams_before_pruning"], is_rebuilt = len(ngrams.trie.words) - BEGIN, True
        with progress("Pruning"):
            ngrams = pruned(ngrams, plan.max_ngrams + BEGIN, each)
    return Refined(TextModel(ngrams, lexicon, first.tokenizer, first.run), metrics, is_rebuilt)


def _tuning(
    plan: Plan,
    models: list[TextModel],
    maps: list[WordMap],
    words: np.ndarray,
    lengths: np.ndarray,
    weights: np.ndarray,
    each: building.Map,
) -> Tuning:
    marked = with_markers(words, lengths)[0]
    scored, evidence, discounts = marked[marked != BEGIN], [], []
    for stored, model, own in zip(plan.models, models, maps, strict=True):
        ngrams, ids = model.ngrams, own.own.take(words)
        if stored.has_counts:
            building.guide(ngrams, each)
            floor = np.full(len(scored), 1 / (ngrams.words - END))
            levels = levels_of(ngrams, ids, lengths)
        else:
            floor = ngrams.scores(ids, lengths, True, np.ones(len(lengths), bool)).probabilities
            levels = []
        evidence.append(Evidence(floor, levels, own.shares.take(scored)))
        discounts.append(np.array(stored.metrics["discounts"] if levels else [], float))
    return Tuning(evidence, weights, discounts)
