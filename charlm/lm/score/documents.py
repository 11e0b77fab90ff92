"""Text -> scores for each document, and their totals."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from charlm.arrays.ragged import offsets_of
from charlm.lm.model.lexicon import OOV, as_scored
from charlm.lm.model.ngrams import NgramModel
from charlm.lm.model.stored import TextModel
from charlm.store.run import Metrics
from charlm.text.segments import tokenize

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
        units = np.rint(scores * _UNIT).astype(np.int64)
        return cls(len(scores), int(oov.sum()), int(units.sum()), int(units[oov].sum()))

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


def score_ids(
    model: NgramModel, found: np.ndarray, lengths: np.ndarray, marked: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The log10 score of each token, and of each end if `marked`; and which of them are `OOV`."""
    if not marked:
        return np.log10(model.scores(as_scored(found), lengths)), found == OOV
    scores = model.log10_scores(as_scored(found), lengths)
    unknown = np.flatnonzero(found == OOV)
    oov = np.zeros(len(scores), bool)
    oov[unknown + np.searchsorted(np.cumsum(lengths), unknown, side="right")] = True
    return scores, oov


def score_texts(model: TextModel, texts: pl.Series) -> tuple[pl.DataFrame, Totals, int]:
    """One row of figures for each text, their totals, and the literal markers dropped."""
    segments, markers = tokenize(texts, model.tokenizer)
    found = model.lexicon.find(pl.Series(segments.words)).take(segments.ids)
    scored = segments.lengths + model.tokenizer.marked
    tokens = np.bincount(segments.docs, scored, len(texts)).astype(np.int64)
    starts = offsets_of(tokens)[:-1][tokens > 0]
    # Without markers a document is one stream, so that its score depends on it alone.
    lengths = segments.lengths if model.tokenizer.marked else tokens[tokens > 0]
    scores, oov = score_ids(model.ngrams, found, lengths, model.tokenizer.marked)

    sums, oovs = np.zeros(len(texts)), np.zeros(len(texts), np.int64)
    sums[tokens > 0] = np.add.reduceat(scores, starts)
    oovs[tokens > 0] = np.add.reduceat(oov, starts, dtype=np.int64)
    total, perplexity = model.ngrams.figures
    figures = pl.DataFrame({"tokens": tokens, "oov": oovs, total: sums}).with_columns(
        # A log probability of 0 would win every ranking.
        pl.when(pl.col("tokens") > 0).then(total).alias(total)
    )
    figures = figures.with_columns((10 ** (-pl.col(total) / pl.col("tokens"))).alias(perplexity))
    return figures, Totals.from_scores(scores, oov), int(markers.sum())
