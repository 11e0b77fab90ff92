"""Several models' words as one vocabulary, over which each of them is a distribution."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from charlm.arrays.words import merge_sorted
from charlm.lm.model.lexicon import Lexicon, with_special_words
from charlm.ngram.ids import BEGIN, FIRST_WORD, UNKNOWN


@dataclass(frozen=True)
class WordMap:
    """Between one model's ids and the common ones. Both are in byte order."""

    common: np.ndarray
    """[its words]"""
    own: np.ndarray
    """[all words] `UNKNOWN` for those that it lacks."""
    shares: np.ndarray
    """[all words] The words that it lacks share the probability of its `<unk>` with that."""


def common_words(lexicons: list[Lexicon]) -> tuple[pl.Series, list[WordMap]]:
    words, places = merge_sorted([own.tokens[FIRST_WORD:].to_arrow() for own in lexicons])
    tokens, maps = with_special_words(pl.Series(words, dtype=pl.String)), []
    for placed in places:
        common = np.r_[np.arange(FIRST_WORD), placed + FIRST_WORD].astype(np.int32)
        own = np.full(len(tokens), UNKNOWN, np.int32)
        own[common] = np.arange(len(common))
        shares = np.where(own == UNKNOWN, 1 / np.count_nonzero(own == UNKNOWN), 1)
        shares[: BEGIN + 1] = 0
        maps.append(WordMap(common, own, shares))
    return tokens, maps
