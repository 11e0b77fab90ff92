"""Ranges' shares of the unigrams -> whole ones. Only neighbouring ranges share a word."""

from collections.abc import Iterable, Iterator

import polars as pl

from charlm.ngram.keys import GROUP

UNIGRAMS_AT_ONCE = 500_000


def whole_unigrams(shares: Iterable[pl.DataFrame], most: int = 0) -> Iterator[pl.DataFrame]:
    """Takes rows by `word` and any `group`, in order. Figures are summed; of `first`, the least."""
    waiting: list[pl.DataFrame] = []
    most = min(most or UNIGRAMS_AT_ONCE, UNIGRAMS_AT_ONCE)
    for share in shares:
        if share.height and sum(map(len, waiting)) > most:
            rows, complete = pl.concat(waiting), pl.col("word") < share["word"][0]
            yield _summed(rows.filter(complete))
            waiting = [rows.filter(~complete)]
        waiting.append(share.cast(pl.Int64))
    yield _summed(pl.concat(waiting))


def _summed(rows: pl.DataFrame) -> pl.DataFrame:
    keys = [name for name in ("word", GROUP) if name in rows]
    figures = [(pl.min if n == "first" else pl.sum)(n) for n in rows.columns if n not in keys]
    return rows.sort(keys).group_by(keys, maintain_order=True).agg(figures)
