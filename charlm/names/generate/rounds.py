"""Filling a request for names: rounds of draws, each sized by the yield of the last."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from charlm.names.alphabet import caseless
from charlm.names.generate.filters import Check, absent_from, sift
from charlm.names.generate.walk import Walk
from charlm.runtime.progress import log, progress
from charlm.runtime.workers import Workers

# Effort is counted in steps of the model, not in seconds, so that a seed repeats on any machine.
PATIENCE = 1_500_000
"""The steps spent on a request that yields nothing, with an alphabet of up to 64."""
PATIENCE_PER_NAME = 300
LARGEST_ROUND = 1_000_000
MOST_DRAWS = 10**15
PLAIN_MARGIN, TOP_UP_MARGIN, NOVEL_MARGIN = 1.02, 1.02, 1.05
"""A round draws so much more than it expects to need, as one more round would cost more."""
SINKING_POWER = 1.08
"""New names get rarer within a round, too, so the power measured before it is too high by this."""
CERTAIN = 1e250
"""A boost under which every prefix accepts its suffix. Times the draws, it still fits a float."""
ACCEPTED_JOINS = 0.03
"""The share of prefixes that a suffix is boosted to follow, where fewer take it by themselves."""

_ADVICE = {
    **dict.fromkeys(("known", "duplicate", "other_groups"), "a higher --temperature"),
    **dict.fromkeys(("opening", "ending", "form", "spacing"), "a longer list, or --unfiltered"),
    "rude": "--allow-rude",
}
_CANDIDATES = {
    "name": pl.String,
    "log10_prob": pl.Float64,
    "draws": pl.Int64,
    "arrival": pl.Float64,
}


@dataclass
class Request:
    """The state of one request for `count` names."""

    count: int
    checks: dict[str, Check]
    distinct: bool
    rng: np.random.Generator
    names: pl.DataFrame = field(default_factory=pl.DataFrame)
    """What was found: a folded `name`, its caseless `key` and its `log10_prob`."""
    rejected: Counter[str] = field(default_factory=Counter)
    """Draws, by the constraint that they missed."""
    draws: int = 0
    """Those that agree are walked as one, so there can be astronomically many."""
    candidates: int = 0
    """The names that were really spelt out, and the repeats that were kept."""
    steps: int = 0

    @property
    def shortfall(self) -> int:
        return self.count - self.names.height

    def fill(self, walk: Walk, workers: Workers) -> None:
        """Draw until the request is met, or more names would take too long to find."""
        scale = min(1, 64 / walk.predictor.symbols)
        if walk.shape.suffix:
            walk = replace(walk, boost=_boost(walk, self.rng, workers))
        draws = self._first_draws(scale)
        with progress("Generating", self.count) as advance:
            while True:
                before, steps = self.names.height, self.steps
                pace = self._round(walk, draws, workers)
                advance(self.names.height - before)
                left = PATIENCE * scale + PATIENCE_PER_NAME * self.names.height - self.steps
                if not self.shortfall or left <= 0 or self.draws >= MOST_DRAWS:
                    return
                # Steps grow no faster than draws, which bounds the cost of the next round.
                affordable = draws * min(left + 10_000, LARGEST_ROUND) / (self.steps - steps)
                draws = int(min(self._draws_needed(pace), affordable, MOST_DRAWS)) + 1

    def _first_draws(self, scale: float) -> int:
        """Few, where the yield is unknown. Hardly any plain draw is lost."""
        if self.distinct or self.checks.keys() - {"rude"}:
            return min(2 * self.count + 20, 5_000)
        return int(min(PLAIN_MARGIN * self.count + 5, 150_000 * scale))

    def _round(self, walk: Walk, draws: int, workers: Workers) -> float:
        """Add what these draws find. Returns the names that one more draw would be worth."""
        harvest = walk.run(draws, self.rng, workers)
        self.draws += draws
        self.steps += harvest.steps + 1_000
        # With a suffix, a draw is a stem that can yield any number of names.
        if not walk.shape.suffix:
            self.rejected["max_length"] += harvest.too_long
        elif not harvest.names:
            self.rejected["ends_with"] += draws
        rows = pl.concat([pl.DataFrame(schema=_CANDIDATES), *harvest.names], rechunk=True)
        rows = rows.sort("arrival", maintain_order=True)
        rows = rows.with_columns(key=caseless(rows["name"]))
        spelt = rows.height
        if self.distinct:
            rows = sift(rows, self._new_names() | self.checks, self.rejected)
            self.rejected["duplicate"] += int(rows["draws"].sum()) - rows.height
            # Good and Turing: names that were drawn once tell how many are still to be found.
            worth = rows.filter(draws=1).height
        else:
            rows = sift(rows, self.checks, self.rejected)
            worth = int(rows["draws"].sum())
            rows = self._each_draw(rows)
        found = rows.head(self.shortfall).select("name", "key", "log10_prob")
        self.names = pl.concat([self.names, found])
        self.candidates += max(spelt, found.height)
        return worth / draws

    def _new_names(self) -> dict[str, Check]:
        unseen = absent_from(self.names.get_column("key", default=pl.Series(dtype=pl.String)))
        return {"duplicate": lambda rows: rows["key"].is_first_distinct() & unseen(rows)}

    def _each_draw(self, rows: pl.DataFrame) -> pl.DataFrame:
        """A row for each draw, in random order; of far too many, just enough."""
        draws = rows["draws"].to_numpy()
        if draws.sum() > self.shortfall + LARGEST_ROUND:
            draws = self.rng.multinomial(self.shortfall, draws / draws.sum())
        return rows[self.rng.permutation(np.repeat(np.arange(rows.height), draws))]

    def _draws_needed(self, pace: float) -> float:
        if not pace:
            return 20 * self.draws if self.distinct else 4 * self.draws
        if not self.distinct:
            return TOP_UP_MARGIN * self.shortfall / pace + 20
        # Names grow like a power of the draws. Its exponent is the pace over the mean yield.
        found = self.names.height
        power = np.clip(pace * self.draws / found, 0.1, 1)
        growth = ((self.count + 5) / found) ** (SINKING_POWER / power)
        return self.draws * (NOVEL_MARGIN * growth - 1)


def explain_shortfall(found: int, wanted: int, rejected: Counter[str]) -> str:
    """Warn, and return the constraint that rejected most; `effort` if none rejected a draw."""
    constraint = next((name for name, draws in rejected.most_common(1) if draws), "effort")
    advice = _ADVICE.get(constraint, "easing it")
    cause = f"The constraint that rejected most was `{constraint}`; try {advice}."
    if constraint == "effort":
        cause = "Such names take too many steps each; ask for fewer or shorter ones."
    log.warning(f"Found {found:,} of {wanted:,} names. {cause}")
    return constraint


def _boost(walk: Walk, rng: np.random.Generator, workers: Workers) -> float:
    """A factor that lets even a rare suffix follow the prefixes that suit it best."""
    pilot = replace(walk, boost=CERTAIN).run(300, rng, workers).names
    if not pilot:
        return CERTAIN
    # Just enough for this share of the pilot's joins to arrive before time 1.
    return max(1, CERTAIN * np.quantile(pl.concat(pilot)["arrival"], ACCEPTED_JOINS) * 1.001)
