"""A load of documents -> a shard of their scores, under one model or against a second."""

from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from charlm.lm.model.stored import StoredModel, TextModel
from charlm.lm.score.documents import ScoredDocuments, Totals
from charlm.ngram.ids import FIRST_WORD
from charlm.runtime.workers import Workers, once_per_process
from charlm.store.manifest import Metrics
from charlm.store.run import Run
from charlm.tokens.corpus import ShardedCorpus
from charlm.tokens.pieces import Load
from charlm.tokens.shard import Shard

EXPANSION = 43
"""The memory that scoring takes for each byte of text."""


@dataclass(frozen=True)
class _Loaded:
    models: list[TextModel]

    @cached_property
    def unknown_price(self) -> float:
        """That of the rarest word in either. Each model's own falls with its size, and would
        hand every unknown word to the smaller."""
        words = (own.ngrams.log10_unigrams(np.arange(own.ngrams.words)) for own in self.models)
        return min(float(own[FIRST_WORD:].min(initial=0)) for own in words)


@dataclass(frozen=True)
class Scorer:
    stored: list[StoredModel]
    """The model, and any that it is held against."""
    fingerprints: list[str]

    @classmethod
    def of(cls, model: Run, against: Run | None) -> Self:
        runs = [model, against] if against else [model]
        first, *others = stored = list(map(StoredModel.of, runs))
        for other in others:
            first.must_give_probabilities("--against")
            other.must_give_probabilities("--against")
            first.must_share_tokens_with(other)
        return cls(stored, [run.manifest.fingerprint for run in runs])

    @property
    def model(self) -> StoredModel:
        return self.stored[0]

    def size(self) -> int:
        return sum(model.size() for model in self.stored)

    def beside(self, workers: Workers) -> Workers:
        for model in self.stored:
            workers = model.beside(workers)
        return workers

    @once_per_process
    def loaded(self) -> _Loaded:
        return _Loaded([model.load() for model in self.stored])

    def score(self, load: Load, rows: pl.DataFrame) -> tuple[Shard, list[ScoredDocuments]]:
        """Takes the load's rows too. Also returns the scores under each model."""
        loaded = self.loaded()
        shard = Shard.tokenized(load, loaded.models[0].tokenizer, rows)
        own, *others = scored = [
            ScoredDocuments(model, shard.segments, rows.height) for model in loaded.models
        ]
        signals = {"bits_per_char": own.bits_per_char(rows["text"]), "fluency": own.fluency()}
        for other in others:  # Moore and Lewis (2010), with the sign turned.
            price = loaded.unknown_price
            signals["advantage"] = own.mean(price) - other.mean(price)
        figures = pl.DataFrame(own.by_document()).hstack(pl.DataFrame(signals, nan_to_null=True))
        totals = own.totals([entry.documents for entry in shard.entries])
        entries = [
            replace(e, sums=list(astuple(t))) for e, t in zip(shard.entries, totals, strict=True)
        ]
        return replace(shard, entries=entries, figures=figures), scored

    def metrics(self, corpus: ShardedCorpus) -> Metrics:
        totals = Totals.of([Totals(*entry.sums) for entry in corpus.entries])
        return totals.metrics(self.model.figures[1]) | {"scored_files": corpus.files_read}
