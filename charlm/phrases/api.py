"""`charlm.count_ngrams`."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import polars as pl

from charlm.ngram.grams import Rows
from charlm.ngram.ids import FIRST_WORD
from charlm.ngram.keys import Layout, bits_for
from charlm.ngram.windows import Stream, count_windows
from charlm.phrases.options import CountOptions
from charlm.phrases.streams import continued
from charlm.phrases.tally import Tally, tallies
from charlm.runtime.workers import Workers
from charlm.text.options import Segmenting, Tokenizer, TokenOptions
from charlm.text.segments import as_texts, in_batches, tokenize
from charlm.tokens.shard import merge_words


def count_ngrams(
    texts: str | Iterable[str | None],
    order: int = 5,
    *,
    min_count: int = 1,
    tokenizer: Tokenizer = "words",
    segment: Segmenting = "line",
    keep_case: bool = False,
) -> dict[int, pl.DataFrame]:
    """Count strings in memory, each a document. `result[n]` has the rows of `ngrams_n`."""
    counting = CountOptions.parse(order=order, min_count=min_count)
    options = TokenOptions.parse(tokenizer=tokenizer, segment=segment, keep_case=keep_case)
    workers = Workers.local()
    words, stream = _stream(as_texts(texts), options, workers)
    layout = Layout(counting.order, bits_for(FIRST_WORD + len(words)))
    rows = Rows.unpacked(count_windows(stream, layout, 0, stream.size), layout)

    def table(tally: Tally) -> pl.DataFrame:
        tally = tally.at_least(counting.min_count)
        columns = {f"w{n + 1}": words.gather(tally.places(n)) for n in range(len(tally.words))}
        return pl.DataFrame(columns | tally.figures)

    orders = range(1, counting.order + 1)
    return dict(
        zip(orders, workers.stream(table, tallies(rows, words.to_arrow(), orders)), strict=True)
    )


def _stream(texts: pl.Series, options: TokenOptions, workers: Workers) -> tuple[pl.Series, Stream]:
    """The vocabulary in byte order, and all the texts in its ids."""
    parts = [
        part for part, _ in workers.stream(partial(tokenize, options=options), in_batches(texts))
    ]
    merged, places = merge_words([part.words for part in parts])
    words = pl.Series(merged)
    ranks = words.rank("ordinal").to_numpy().astype(np.int32) + FIRST_WORD - 1
    ids = np.concatenate([ranks[own][part.ids] for own, part in zip(places, parts, strict=True)])
    if options.segment == "none":
        return words.sort(), continued(ids, [], 1)
    return words.sort(), Stream(ids, np.concatenate([part.lengths for part in parts]))
