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
    with open_text(source, options.encoding) as stream:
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

    Pruned words have ids beyond `tokens`: they are counted, as left neighbours, and then dropped.
    """
    words: int
    """How many ids there are, those of pruned words included."""


def choose(
    corpus: pl.Series, counts: np.ndarray, listed: pl.Series | None, options: ModelOptions
) -> Choice:
    """The words of a model, from the corpus's in byte order and their counts in training."""
    seen = pl.DataFrame({"token": corpus, "count": counts}).with_row_index("place")
    if listed is None:
        words = seen.filter(pl.col("count") > 0)
    else:
        wanted = listed.unique().sort().to_frame("token")
        words = wanted.join(seen, "token", "left", maintain_order="left")
        words = words.with_columns(pl.col("count").fill_null(0))
    words = words.filter(~pl.col("token").is_in(SPECIAL_WORDS))
    if options.max_vocabulary:
        frequent = words.sort("count", descending=True, maintain_order=True)
        words = frequent.head(options.max_vocabulary).sort("place")
    pruned = (pl.col("count") <= options.thresholds[0]) & (options.thresholds[0] > 0)
    surviving = words.filter(~pruned)
    numbered = pl.concat([surviving, words.filter(pruned)]).with_row_index("id", FIRST_WORD)
    in_corpus = numbered.drop_nulls("place")
    ids = np.full(len(corpus), OOV, np.int32)
    ids[in_corpus["place"].to_numpy()] = in_corpus["id"].to_numpy()
    ids[(corpus == SPECIAL_WORDS[UNKNOWN]).to_numpy()] = UNKNOWN
    return Choice(with_special_words(surviving["token"]), ids, FIRST_WORD + words.height)
