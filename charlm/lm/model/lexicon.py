"""A model's words and their ids: the special ones, then the others in byte order."""

from functools import cached_property

import numpy as np
import polars as pl

from charlm.ngram.ids import FIRST_WORD, SPECIAL_WORDS, UNKNOWN

OOV = 0
"""Stands for a token that the model lacks. It is scored as `<unk>`, but counted apart."""


class Lexicon:
    def __init__(self, tokens: pl.Series) -> None:
        self.tokens = tokens.rechunk()
        self._words = self.tokens.slice(FIRST_WORD)

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def ids(self) -> dict[str, int]:
        """For a prompt's few tokens, for which `find` would take 200 µs."""
        return dict(zip(self.tokens, range(len(self)), strict=True))

    def find(self, tokens: pl.Series) -> np.ndarray:
        """Each token's id, or `OOV`."""
        token = pl.first()
        place = pl.lit(self._words).search_sorted(token, side="left").cast(pl.Int32)
        near = (place + FIRST_WORD).clip(upper_bound=len(self) - 1)
        known = pl.when(pl.lit(self.tokens).gather(near) == token).then(near)
        found = known.when(token == SPECIAL_WORDS[UNKNOWN]).then(UNKNOWN).otherwise(OOV)
        query = tokens.to_frame().lazy().select(found)
        return query.collect(engine="in-memory").to_series().to_numpy()


def with_special_words(words: pl.Series) -> pl.Series:
    return pl.concat([pl.Series("token", SPECIAL_WORDS), words.alias("token")])


def as_scored(found: np.ndarray) -> np.ndarray:
    return np.where(found == OOV, UNKNOWN, found).astype(np.int32, copy=False)
