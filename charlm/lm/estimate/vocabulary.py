"""Which of a corpus's words a model has."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from charlm.errors import InputError
from charlm.lm.model.lexicon import with_special_words
from charlm.lm.model.ngrams import OOV
from charlm.lm.options import ModelOptions
from charlm.ngram.ids import FIRST_WORD, SPECIAL_WORDS, UNKNOWN
from charlm.sources import Source, open_text
from charlm.text.tokenizers import Tokenizer


def listed_words(source: Source, encoding: str, tokenizer: Tokenizer) -> pl.Series:
    """`--vocabulary`: the first field of each line, spelt as the tokenizer would."""
    with open_text(source, encoding, "a text file with a word on each line") as blocks:
        lines = pl.concat([pl.Series(dtype=pl.String), *(b.every_line()["text"] for b in blocks)])
    words = lines.str.extract(r"([^ \t]+)").drop_nulls()
    if words.is_empty():
        raise InputError(f"--vocabulary: {source.address} lists no words.")
    hidden = {v: k for k, v in tokenizer.visible_spellings.items()}
    return tokenizer.respell(words.str.replace_many(hidden) if hidden else words)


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
