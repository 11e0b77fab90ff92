"""Documents as the reader hands them on."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from charlm.sources.records.originals import Originals, taken

REASONS = (
    *("skipped_files", "bad_files", "bad_rows", "title_rows", "excluded_rows", "missing_text"),
    *("unwrapped_files", "files_without_columns"),
)


@dataclass
class Batch:
    rows: pl.DataFrame
    """One document in each row: `source`, `row`, `text`, then the carried columns."""
    dropped: dict[str, int] = field(default_factory=dict)
    """How many rows or files were passed over or changed, by reason."""
    originals: list[Originals] = field(default_factory=list)
    """The same documents whole, if that was asked for."""

    @property
    def size(self) -> int:
        return int(self.rows.estimated_size()) + sum(part.size for part in self.originals)

    def take(self, places: np.ndarray, dropped: dict[str, int]) -> Batch:
        return Batch(self.rows[places], dropped, list(taken(self.originals, places)))


def documents(
    source: str, rows: Sequence[int] | pl.Series, texts: Sequence[str | None] | pl.Series
) -> pl.DataFrame:
    if isinstance(rows, pl.Series) and isinstance(texts, pl.Series):
        sources = pl.Series("source", [source]).new_from_index(0, len(rows))
        return pl.DataFrame([sources, rows.cast(pl.Int64).alias("row"), texts.alias("text")])
    return pl.DataFrame(
        [
            pl.Series("source", [source] * len(rows), pl.String),
            pl.Series("row", rows, pl.Int64),
            pl.Series("text", texts, pl.String),
        ]
    )


def counts(**reasons: int) -> dict[str, int]:
    return {reason: count for reason, count in reasons.items() if count}


def no_documents(**reasons: int) -> Batch:
    return Batch(documents("", [], []), counts(**reasons))


def total_dropped(notes: Iterable[dict[str, int]], always: Iterable[str] = ()) -> dict[str, int]:
    """Summed by reason. Those in `always` are there even at 0, so that a gate can name them."""
    total = Counter(dict.fromkeys(always, 0))
    for note in notes:
        total.update(note)
    return dict(total)


def merge(batches: Sequence[Batch]) -> Batch:
    if len(batches) == 1:
        return batches[0]
    frames = [batch.rows for batch in batches] or [no_documents().rows]
    rows = pl.concat(frames, how="diagonal_relaxed", rechunk=True)
    originals = [part for batch in batches for part in batch.originals]
    return Batch(rows, total_dropped(batch.dropped for batch in batches), originals)


def regroup(batches: Iterable[Batch], batch_bytes: int) -> Iterator[Batch]:
    """Merge runs of small batches, such as an archive's members. Yields at least one batch."""
    held: list[Batch] = []
    size = 0
    any_yielded = False
    for batch in batches:
        held.append(batch)
        size += batch.size + 256
        if size >= batch_bytes // 2:
            yield merge(held)
            held, size, any_yielded = [], 0, True
    if held or not any_yielded:
        yield merge(held)
