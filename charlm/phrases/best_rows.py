"""What collocations and keyness share: parts of a scored table, and the best of their rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from charlm.arrays.ranking import largest
from charlm.store.draft import Draft, Outcome, Part
from charlm.store.run import Metrics
from charlm.store.schema import Table

SHOWN = 12


@dataclass(frozen=True)
class Scored:
    rows: int
    best: pl.DataFrame


def write_scored(
    table: Table, columns: dict[str, Any], above_chance: np.ndarray, draft: Draft, part: Part
) -> Scored:
    draft.write(table, columns, part)
    candidates = np.flatnonzero(above_chance)
    best = candidates[largest(columns["log_likelihood"][candidates], SHOWN)]
    schema = table.schema(list(columns))
    rows = {name: columns[name].take(best).tolist() for name in schema}
    return Scored(len(above_chance), pl.DataFrame(rows, schema))


def outcome(corpus: Metrics, name: str, parts: list[Scored]) -> Outcome:
    best = pl.concat(part.best for part in parts)
    best = best.sort("log_likelihood", descending=True, maintain_order=True).head(SHOWN)
    return Outcome(corpus | {name: sum(part.rows for part in parts)}, best.to_dicts())
