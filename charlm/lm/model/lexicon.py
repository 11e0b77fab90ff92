"""A model's words and their ids: the special ones, then the others in byte order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from charlm.errors import InputError
from charlm.lm.options import ModelOptions
from charlm.ngram.ids import FIRST_WORD, SPECIAL_WORDS, UNKNOWN
from charlm.sources import Source, open_text
from charlm.text.tokenizers import normalised
from charlm.tokens.options import CorpusOptions

# ARPA and word lists separate their fields by white space, which under `chars` is also a token.
SPELLINGS = {chr(code): f"<U+{code:04X}>" for code in range(32)} | {" ": "<sp>"}
SPELT = {spelling: token for token, spelling in SPELLINGS.items()}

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
        """For a few tokens at a time, where a query would cost more than the search."""
        return dict(zip(self.tokens, range(len(self)), strict=True))

    def find(self, tokens: pl.Series) -> np.ndarray:
        """Each token's id, or `OOV`."""
        token = pl.first()
        place = pl.lit(self._words).search_sorted(token, side="left").cast(pl.Int32)
        near = (place + FIRST_WORD).clip(upper_bound=len(self) - 1)
        known = pl.when(pl.lit(self.tokens).gather(near) == token).then(near)
        found = known.when(token == SPECIAL_WORDS[UNKNOWN]).then(UNKNOWN).otherwise(OOV)
        return (
            tokens.to_frame()
            .lazy()
            .select(found)
            .collect(engine="in-memory")
            .to_series()
            .to_numpy()
        )


def listed_words(source: Source, options: CorpusOptions) -> pl.Series:
    """`--vocabulary`: the first field of each line, spelt as the tokenizer would."""
    with open_text(source, options.encoding, "a text file with a word on each line") as stream:
        lines = pl.Series([stream.read()]).str.split("\n")[0]
    words = lines.str.extract(r"([^ \t]+)").drop_nulls()
    if words.is_empty():
        raise InputError(f"--vocabulary: {source.address} lists no words.")
    words = normalised(words, options)
    return words.replace(SPELT) if options.tokenizer == "chars" else words


def with_special_words(words: pl.Series) -> pl.Series:
    return pl.concat([pl.Series("token", SPECIAL_WORDS), words.alias("token")])


def as_scored(found: np.ndarray) -> np.ndarray:
    return np.where(found == OOV, UNKNOWN, found).astype(np.int32, copy=False)


@dataclass(frozen=True)
class Choice:
    tokens: pl.Series
    """The model's words, by id."""
    ids: np.ndarray
    """For each word of the corpus, the id that it is counted under, or `OOV`.

    Pruned and excluded words have ids beyond `tokens`: they are counted, and then dropped.
    """
    words: int
    """How many ids there are, those of pruned words included."""


def choose(
    corpus: pl.Series, counts: np.ndarray, listed: pl.Series | None, options: ModelOptions
) -> Choice:
    """The words of a model, from the corpus's in byte order and their counts in training."""
    is_unknown = (corpus == SPECIAL_WORDS[UNKNOWN]).to_numpy()
    counted = (counts > 0) & ~is_unknown
    chosen = counted.copy()
    if listed is not None:
        chosen &= corpus.is_in(listed.implode()).to_numpy()
    if options.max_vocabulary:
        # Stable, so that of equally frequent words the first in byte order stay.
        chosen[np.argsort(-counts * counted, kind="stable")[options.max_vocabulary :]] = False
    if options.train_unknown:
        counted = chosen
    chosen = chosen & (counts > options.thresholds[0])

    words = corpus.filter(chosen)
    ids = np.full(len(corpus), OOV, np.int32)
    ids[chosen] = FIRST_WORD + np.arange(len(words))
    if listed is not None and options.train_unknown and not options.thresholds[0]:
        # Listed words that were never seen get a probability too, and a place among the others.
        words = listed.filter(~listed.is_in(SPECIAL_WORDS)).unique().sort()
        in_corpus = corpus.is_in(words.implode())
        ids[in_corpus.to_numpy()] = FIRST_WORD + words.search_sorted(corpus.filter(in_corpus))
    dropped = np.flatnonzero(counted & ~chosen)
    ids[dropped] = FIRST_WORD + len(words) + np.arange(len(dropped))
    ids[is_unknown] = UNKNOWN
    return Choice(with_special_words(words), ids, FIRST_WORD + len(words) + len(dropped))
