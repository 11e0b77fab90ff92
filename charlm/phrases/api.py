"""`charlm.count_ngrams`."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import polars as pl

from charlm.arrays.words import merge_sorted
from charlm.ngram.grams import Rows
from charlm.ngram.ids import FIRST_WORD
from charlm.ngram.keys import Layout, bits_for
from charlm.ngram.windows import Stream, continued, count_windows
from charlm.phrases.options import CountOptions
from charlm.phrases.tally import Tally, tallies
from charlm.runtime.workers import Workers
from charlm.text.options import TokenOptions
from charlm.text.segments import as_texts, in_batches, tokenize
from charlm.text.tokenizers import Segmenting, Tokenizer


def count_ngrams(
    texts: str | Iterable[str | None],
    order: int = 5,
    *,
    min_count: int = 1,
    tokenizer: str | Path = "words",
    token_pattern: str | None = None,
    segment: Segmenting = "line",
    keep_case: bool = False,
    no_punctuation: bool = False,
) -> dict[int, pl.DataFrame]:
    """Count strings in memory, each a document. `result[n]` has the rows of `ngrams_n`."""
    counting = CountOptions.parse(order=order, min_count=min_count)
    options = TokenOptions.parse(
        tokenizer=tokenizer,
        token_pattern=token_pattern,
        segment=segment,
        keep_case=keep_case,
        no_punctuation=no_punctuation,
    )
    workers = Workers.local()
    words, stream = _stream(as_texts(texts), options.as_tokenizer(), workers)
    layout = Layout(counting.order, bits_for(FIRST_WORD + len(words)))
    rows = Rows.unpacked(count_windows(stream, layout, 0, stream.size), layout)

    def table(tally: Tally) -> pl.DataFrame:
        tally = tally.at_least(counting.min_count)
        columns = {f"w{n + 1}": words.gather(tally.places(n)) for n in range(len(tally.words))}
        return pl.DataFrame(columns | tally.figures)

    orders = range(1, counting.order + 1)
    return dict(enumerate(workers.stream(table, tallies(rows, words.to_arrow(), orders)), start=1))


def _stream(texts: pl.Series, tokenizer: Tokenizer, workers: Workers) -> tuple[pl.Series, Stream]:
    """The vocabulary in byte order, and all the texts in its ids."""
    parts = list(workers.stream(lambda batch: tokenize(batch, tokenizer)[0], in_batches(texts)))
    words, places = merge_sorted([part.words for part in parts])
    ids = np.concatenate([(own + FIRST_WORD)[p.ids] for own, p in zip(places, parts, strict=True)])
    lengths = np.concatenate([part.lengths for part in parts])
    return pl.Series(words), Stream(ids, lengths) if tokenizer.marked else continued(ids, [], 1)
