"""Segments -> scores for each token and each document, and their totals."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
import polars as pl
import pyarrow as pa

from charlm.arrays.compiled import Bools, Floats, Int64s, kernel
from charlm.arrays.ragged import as_strings_array, counting_from, offsets_of, sums_over
from charlm.lm.model.lexicon import as_scored
from charlm.lm.model.stored import TextModel
from charlm.ngram.ids import END, SPECIAL_WORDS, UNKNOWN
from charlm.store.manifest import Metrics
from charlm.text.segments import Segments

_UNIT = 2**32
"""Totals are sums of whole 1 / `_UNIT`, so they do not depend on how the text was cut."""


@dataclass(frozen=True)
class Totals:
    tokens: int
    oov: int
    score: int
    oov_score: int

    @classmethod
    def from_scores(cls, scores: np.ndarray, oov: np.ndarray) -> Self:
        return cls(len(scores), *_in_units(scores, oov))

    @classmethod
    def of(cls, parts: list[Self]) -> Self:
        return cls(*(sum(getattr(part, name) for part in parts) for name in cls.__annotations__))

    def metrics(self, name: str) -> Metrics:
        """`name` is what the model calls a perplexity."""

        def perplexity(score: int, tokens: int) -> float | None:
            return math.pow(10, -score / _UNIT / tokens) if tokens else None

        return {
            "tokens": self.tokens,
            "oov": self.oov,
            name: perplexity(self.score, self.tokens),
            f"{name}_without_oov": perplexity(self.score - self.oov_score, self.tokens - self.oov),
        }

    def as_holdout(self, name: str) -> Metrics:
        """Beside a model's own `tokens`."""
        metrics = self.metrics(name)
        return {"holdout_tokens": metrics.pop("tokens"), **metrics}


class ScoredDocuments:
    def __init__(self, model: TextModel, segments: Segments, count: int, end: bool = True) -> None:
        """Of `count` documents. Without `end`, each one's last segment is left unfinished."""
        self._model, self._segments = model, segments
        lengths, docs, marked = segments.lengths, segments.docs, model.tokenizer.marked
        self._ends = np.full(len(lengths), marked)
        if not end:
            self._ends &= np.diff(docs, append=count) == 0
        self._tokens = np.bincount(docs, lengths + self._ends, count).astype(np.int64)
        ends = self._ends
        if not marked:  # A document is one stream, so that its score depends on it alone.
            lengths, ends = self._tokens, np.zeros(count, bool)
        self.found = model.lexicon.find(segments.words)
        """The model's id for each of the segments' words."""
        ids = self.found.take(segments.ids)
        probabilities, self._rows, self._oov = model.ngrams.scores(ids, lengths, marked, ends)
        self._scores = np.log10(probabilities, out=probabilities)
        self.sums, self._unknown = _sums(self._scores, self._oov, self._tokens)

    def sums_of(self, segments: Segments) -> np.ndarray:
        """The log probabilities of the same documents with other tokens."""
        return ScoredDocuments(self._model, segments, len(self._tokens)).sums

    def totals(self, documents: list[int]) -> list[Totals]:
        """Of so many documents at a time."""
        bounds = pairwise(offsets_of(self._tokens)[offsets_of(np.array(documents))].tolist())
        return [Totals.from_scores(self._scores[a:b], self._oov[a:b]) for a, b in bounds]

    def by_document(self) -> list[pl.Series]:
        sums, oov = self.sums, self._unknown
        total, perplexity = self._model.ngrams.figures
        return [
            pl.Series("tokens", self._tokens),
            pl.Series("oov", oov),
            pl.Series(total, sums, nan_to_null=True),
            pl.Series(perplexity, 10 ** (-sums / np.maximum(self._tokens, 1)), nan_to_null=True),
        ]

    def bits_per_char(self, texts: pl.Series) -> np.ndarray:
        return -self.sums / math.log10(2) / texts.str.len_chars().fill_null(1).to_numpy()

    def fluency(self) -> np.ndarray:
        """What the words before each token add to its log probability, on average."""
        segments, count = self._segments, len(self._tokens)
        unigrams = self._model.ngrams.log10_unigrams
        ends = np.bincount(segments.docs, self._ends, count).astype(np.int64)
        alone = sums_over(unigrams(as_scored(self.found)), segments.ids, self._tokens - ends)
        return (self.sums - alone - ends * unigrams(END)) / self._tokens

    def mean(self, unknown_price: float) -> np.ndarray:
        """The log probability of a token, if that of `<unk>` alone were `unknown_price`."""
        change = unknown_price - self._model.ngrams.log10_unigrams(UNKNOWN)
        return (self.sums + self._unknown * change) / self._tokens

    def by_token(self) -> dict[str, Any]:
        """The columns of `token_scores`, with the documents numbered from 0."""
        segments, ngrams = self._segments, self._model.ngrams
        words = pa.concat_arrays([segments.words, as_strings_array([SPECIAL_WORDS[END]])])
        places = np.insert(segments.ids, segments.lengths.cumsum()[self._ends], len(words) - 1)
        return {
            "doc": np.repeat(np.arange(len(self._tokens)), self._tokens),
            "position": counting_from(0, self._tokens),
            "token": pa.DictionaryArray.from_arrays(places, words, safe=False),
            ngrams.figures[0]: self._scores,
            "order": ngrams.orders_of(self._rows),
            "oov": self._oov,
        }


@kernel
def _sums(scores: Floats, oov: Bools, tokens: Int64s) -> tuple[Floats, Int64s]:
    """For documents of so many tokens. An empty one gets NaN, since 0 would win every ranking."""
    sums, unknown = np.empty(len(tokens)), np.empty(len(tokens), np.int64)
    first = 0
    for doc in range(len(tokens)):
        total, count = 0.0 if tokens[doc] else np.nan, 0
        for at in range(first, first + tokens[doc]):
            total += scores[np.uint64(at)]
            count += oov[np.uint64(at)]
        sums[doc], unknown[doc] = total, count
        first += tokens[doc]
    return sums, unknown


@kernel
def _in_units(scores: Floats, oov: Bools) -> tuple[int, int, int]:
    unknown = total = unknown_total = 0
    for at in range(len(scores)):
        units = int(np.rint(scores[at] * _UNIT))
        unknown += oov[at]
        total += units
        unknown_total += units * oov[at]
    return unknown, total, unknown_total
