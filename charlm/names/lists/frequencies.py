"""`--frequency`: a column of numbers -> how many times each name counts in training."""

import numpy as np
import polars as pl

from charlm.errors import InputError

HEAVIEST = 13
_THOUSANDS = r"^[1-9]\d{0,2}([,' ’]\d{3})+(\.\d+)?$"
_MAYBE_THOUSANDS = r"^[1-9]\d{0,2}\.\d{3}$"


def frequencies(rows: pl.DataFrame) -> pl.Series:
    """From the text in `frequency`. An empty cell is 0."""
    cells = rows["frequency"].replace("", "0")
    plain = cells.str.replace_all(r"[,' ’]", "").zip_with(cells.str.contains(_THOUSANDS), cells)
    numbers = plain.cast(pl.Float64, strict=False)
    is_usable = (numbers.is_finite() & (numbers >= 0)).fill_null(False)
    dotted = cells.filter(cells.str.contains(".", literal=True))
    if len(dotted) < len(cells) and dotted.str.contains(_MAYBE_THOUSANDS).all():
        is_usable &= ~cells.is_in(dotted.implode())
    for row in rows.filter(~is_usable).head(1).iter_rows(named=True):
        raise InputError(
            f"--frequency: {row['source']}, row {row['row']}: {row['frequency']!r} is no clear "
            "number of 0 or more. Write numbers like 12500 or 0.25."
        )
    return numbers


def weights_from(totals: pl.Series) -> np.ndarray:
    """The rarest names count once, and each doubling adds one.

    In proportion to its frequency, a name such as `Mary` would be all that a model learns.
    """
    numbers = totals.to_numpy()
    if not numbers.any():
        raise InputError("--frequency: the column holds no number above 0.")
    least = max(numbers[numbers > 0].min(), numbers.max() / 2 ** (HEAVIEST - 1))
    return 1 + np.log2(np.maximum(numbers / least, 1)).astype(np.int64)
