"""The constraints that can only be checked on a finished name."""

from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np
import polars as pl

from charlm.names.alphabet import caseless, fold, tidy, unaccented
from charlm.names.generate.habits import Habits
from charlm.names.options import DrawOptions

Check = Callable[[pl.DataFrame], pl.Series]
"""Takes candidates with a folded `name` and its caseless `key`, and says which pass."""

_COMPARED_AT_ONCE = (4096, 1024)


def avoiding(lists: Mapping[str, pl.Series]) -> dict[str, Check]:
    """Takes names that must not appear, by their constraint; and under `block`, substrings."""
    folded = {constraint: fold(tidy(names)) for constraint, names in lists.items() if len(names)}
    return {
        constraint: free_of(names) if constraint == "block" else absent_from(caseless(names))
        for constraint, names in folded.items()
    }


def checks_for(
    options: DrawOptions, habits: Habits, avoided: Mapping[str, Check]
) -> dict[str, Check]:
    """By the name of the constraint, cheapest first."""
    checks: dict[str, Check] = {}
    if not options.unfiltered:
        checks["known"] = absent_from(habits.taken)
        checks["spacing"] = lambda rows: tidy(rows["name"]) == rows["name"]
        if not options.starts_with:
            checks["opening"] = lambda rows: habits.opens_well(rows["name"])
        if not options.ends_with:
            checks["ending"] = lambda rows: habits.ends_well(rows["name"])
        given = options.starts_with, options.ends_with
        checks["form"] = lambda rows: habits.is_well_formed(rows["name"], *given)
    if options.pattern:
        checks["pattern"] = lambda rows: rows["name"].str.contains(f"(?i){options.pattern}")
    if options.reject:
        unwanted = [pl.col("name").str.contains(f"(?i){pattern}") for pattern in options.reject]
        checks["reject"] = lambda rows: rows.select(~pl.any_horizontal(unwanted)).to_series()
    checks |= avoided
    if not options.allow_rude:
        checks["rude"] = lambda rows: habits.rude_words.absent_from(rows["name"])
    if edits := options.min_distance:
        checks["min_distance"] = lambda rows: _far_from(habits.known, rows["name"], edits)
    return checks


def absent_from(keys: pl.Series) -> Check:
    return lambda rows: ~rows["key"].is_in(keys.implode())


def free_of(substrings: pl.Series) -> Check:
    """With or without accents."""
    plain = caseless(unaccented(substrings.filter(substrings != ""))).to_list()
    return lambda rows: ~caseless(unaccented(rows["name"])).str.contains_any(plain)


def sift(rows: pl.DataFrame, checks: Mapping[str, Check], rejected: Counter[str]) -> pl.DataFrame:
    """The rows that pass. The draws of each other one count against the first check it fails."""
    for constraint, check in checks.items():
        passing = check(rows)
        rejected[constraint] += int(rows["draws"].filter(~passing).sum())
        rows = rows.filter(passing)
    return rows


def _far_from(known: pl.Series, names: pl.Series, edits: int) -> pl.Series:
    from rapidfuzz.distance import Levenshtein
    from rapidfuzz.process import cdist

    candidates, far = np.array(names.to_list(), object), np.ones(len(names), bool)
    height, width = _COMPARED_AT_ONCE
    for first in range(0, len(known), width):
        others = known.slice(first, width).to_list()
        # A name that is near one known name is compared with no more.
        waiting = np.flatnonzero(far)
        for rows in (waiting[at : at + height] for at in range(0, len(waiting), height)):
            distances = cdist(
                candidates[rows].tolist(),
                others,
                scorer=Levenshtein.distance,
                score_cutoff=edits,
                dtype=np.uint8,
                workers=pl.thread_pool_size(),
            )
            far[rows] = distances.min(axis=1) >= edits
    return pl.Series(far)
