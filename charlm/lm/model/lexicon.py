"""A model's words and their ids: the special ones, then the others in byte order."""

from functools import cached_property

import numpy as np
import polars as pl
import pyarrow as pa

from charlm.arrays.hashing import StringTable
from charlm.arrays.ragged import as_strings_array, cut_strings, spans_of
from charlm.lm.model.ngrams import OOV
from charlm.ngram.ids import SPECIAL_WORDS, UNKNOWN


class Lexicon:
    def __init__(self, table: StringTable) -> None:
        self.table = table

    @cached_property
    def tokens(self) -> pl.Series:
        return pl.Series("token", cut_strings(self.table.data, self.table.offsets))

    def find(self, tokens: pa.Array) -> np.ndarray:
        """Each token's id, or `OOV`, which a marker is too."""
        ids = self.table.find(*spans_of(tokens))
        return np.where(ids < UNKNOWN, OOV, ids)

    def knows(self, token: str) -> bool:
        return bool(self.find(as_strings_array([token]))[0] != OOV)


def with_special_words(words: pl.Series) -> pl.Series:
    return pl.concat([pl.Series("token", SPECIAL_WORDS), words.alias("token")])


def as_scored(found: np.ndarray) -> np.ndarray:
    return np.where(found == OOV, UNKNOWN, found).astype(np.int32, copy=False)
