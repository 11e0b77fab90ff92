"""Documents as their file has them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pyarrow as pa


@dataclass(frozen=True)
class Originals:
    """Some documents of one file or archive member, in order."""

    source: str
    format: str
    fields: pa.Table | None = None
    """None for JSON, whose lines are parsed only when their fields are wanted."""
    lines: Sequence[bytes] | None = None
    """Each one's bytes, with its line end, where the format has lines."""
    head: bytes = b""
    """What stands above the first line: a byte order mark, titles, a header."""

    def __len__(self) -> int:
        return len(self.table if self.lines is None else self.lines)

    @property
    def table(self) -> pa.Table:
        assert self.fields is not None
        return self.fields

    @property
    def size(self) -> int:
        return sum(map(len, self.lines or ())) + (0 if self.fields is None else self.fields.nbytes)

    def take(self, places: np.ndarray) -> Self:
        lines = self.lines and [self.lines[place] for place in places.tolist()]
        fields = None if self.fields is None else _rows_at(self.fields, places)
        return replace(self, fields=fields, lines=lines)


def taken(parts: Sequence[Originals], places: np.ndarray) -> Iterator[Originals]:
    """Every part, with those of its documents that are at these ascending places among all."""
    first = 0
    for part in parts:
        start, stop = places.searchsorted([first, first + len(part)])
        yield part if stop - start == len(part) else part.take(places[start:stop] - first)
        first += len(part)


def _rows_at(table: pa.Table, places: np.ndarray) -> pa.Table:
    """By slices, since Arrow's own `take` lacks some types."""
    runs = np.split(places, np.flatnonzero(np.diff(places) > 1) + 1) if len(places) else []
    slices = [table.slice(run[0], len(run)) for run in runs]
    return pa.concat_tables([table.slice(0, 0), *slices]).combine_chunks()
