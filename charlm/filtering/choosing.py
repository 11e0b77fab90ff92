"""The verdicts that depend on other documents: `duplicate` and `not_best`."""

import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np
import polars as pl

from charlm.filtering.rules import CODES, KEPT
from charlm.filtering.signals import DIGEST
from charlm.lm.score.buckets import cuts_at
from charlm.runtime.stopping import stop_if_asked
from charlm.tokens.corpus import Part
from charlm.tokens.shard import figure_in

BYTES_PER_DIGEST = 120


def drop_duplicates(codes: np.ndarray, parts: list[Part], memory: int) -> None:
    """Of equal texts that are kept so far, the first stays. Each round takes a share of them."""
    rounds = math.ceil(np.count_nonzero(codes == KEPT) * BYTES_PER_DIGEST / memory)

    def candidates(part: Part, turn: int) -> pl.DataFrame:
        stop_if_asked()
        rows = pl.DataFrame([figure_in(part.path, name) for name in DIGEST])
        rows = rows.with_columns(doc=pl.int_range(part.first_doc, part.stop_doc))
        return rows.filter(pl.Series(codes[part.docs] == KEPT), pl.first() % rounds == turn)

    for turn in range(rounds):
        rows = pl.concat(candidates(part, turn) for part in parts)
        later = rows.filter(~pl.struct(DIGEST).is_first_distinct())
        codes[later["doc"].to_numpy()] = CODES["duplicate"]


def keep_best(codes: np.ndarray, parts: list[Part], share: float, by_advantage: bool) -> None:
    """Rounded up, and of equals the first."""

    def badness(part: Part) -> np.ndarray:
        """Positive, and NaN for a document that is out already."""
        values = figure_in(part.path, "advantage" if by_advantage else "perplexity").to_numpy()
        values = np.nan_to_num(10**-values if by_advantage else values, nan=np.inf)
        return np.where(codes[part.docs] == KEPT, values, np.nan)

    def every_part() -> Iterator[np.ndarray]:
        return map(badness, parts)

    passed = int(np.count_nonzero(codes == KEPT))
    wanted = math.ceil(passed * Fraction(str(share)))
    if wanted < passed:
        (cut,) = cuts_at(every_part, [wanted])
        for part in parts:
            is_beyond = cut.is_reached_by(badness(part), np.arange(part.first_doc, part.stop_doc))
            codes[part.docs][is_beyond] = CODES["not_best"]
