"""A sample of a corpus -> how it spaces its signs and capitalises its words."""

from dataclasses import replace

import numpy as np
import polars as pl

from charlm.arrays.ragged import counting_from
from charlm.text.joining import TWO_WAY_MARKS, USUAL, Typography
from charlm.text.segments import Chunked
from charlm.text.tokenizers import WORDLIKE, Tokenizer

SAMPLE_CHARACTERS = 500_000
FEWEST_CASES = 2


def typography_of(texts: pl.Series, tokenizer: Tokenizer) -> Typography:
    if not tokenizer.skips_spaces:
        return USUAL
    texts = texts.str.replace_many(["\u00a0", "\u202f"], [" "])
    chunked = Chunked.of(texts, replace(tokenizer, lowers=False))
    return Typography(_gaps(chunked), _capitals(chunked, tokenizer) if tokenizer.lowers else {})


def _gaps(chunked: Chunked) -> dict[str, tuple[bool, bool]]:
    """By majority. A sign that touches another says nothing, since either may be the cause."""
    words, ids = pl.Series(chunked.encoded.words), chunked.encoded.ids
    sizes = np.diff(ids.offsets.to_numpy())
    place = counting_from(0, sizes)
    tokens = pl.DataFrame(
        {
            "token": words.gather(ids.values.to_numpy()),
            "is_word": words.str.contains(WORDLIKE).gather(ids.values.to_numpy()),
            "count": np.bincount(chunked.kinds, minlength=len(sizes)).repeat(sizes),
            "before": place == 0,
            "after": place == sizes.repeat(sizes) - 1,
        }
    )

    def votes(side: str, neighbour: int) -> pl.Expr:
        touches_word = pl.col("is_word").shift(neighbour, fill_value=False).cast(pl.Int64)
        return (pl.when(side).then(1).otherwise(-touches_word) * pl.col("count")).alias(side)

    signs = tokens.with_columns(votes("before", 1), votes("after", -1)).filter(is_word=False)
    signs = signs.group_by("token").agg(pl.sum("count", "before", "after")).sort("token")
    gaps = {
        sign: (before > 0, after > 0)
        for sign, count, before, after in signs.iter_rows()
        if count >= FEWEST_CASES and sign not in list(TWO_WAY_MARKS)
    }
    # Nobody writes a space before a comma: such a corpus was tokenized already.
    is_tokenized = gaps.get(",", gaps.get(".")) == (True, True)
    return {} if is_tokenized else gaps


def _capitals(chunked: Chunked, tokenizer: Tokenizer) -> dict[str, str]:
    """Judged after a word or a comma, where no sentence begins."""
    segments = chunked.segments()
    words = pl.Series("spelt", segments.words)
    is_inside = np.roll(words.str.contains(f"{WORDLIKE}|,").to_numpy()[segments.ids], 1)
    is_inside[segments.lengths.cumsum() - segments.lengths] = False
    counts = np.bincount(segments.ids[is_inside], minlength=len(words))
    spellings = pl.DataFrame({"word": tokenizer.respell(words), "spelt": words, "count": counts})
    usual = spellings.sort("count", "spelt").unique("word", keep="last").sort("word")
    usual = usual.filter(pl.col("word") != pl.col("spelt"), pl.col("count") >= FEWEST_CASES)
    return dict(usual.select("word", "spelt").iter_rows())
