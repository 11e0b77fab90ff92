"""A trained name model: it generates names and scores them."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from charlm.errors import InputError
from charlm.names.alphabet import Alphabet, fold, tidy
from charlm.names.architectures import Architecture
from charlm.names.generate.capitals import Capitals
from charlm.names.generate.filters import checks_for
from charlm.names.generate.rounds import Order
from charlm.names.generate.shape import Shape
from charlm.names.generate.walk import Walk
from charlm.names.lists.cleaning import refuse_long
from charlm.names.models.predictor import Predictor, Weights, log10_probabilities
from charlm.names.options import DrawOptions
from charlm.runtime.progress import log
from charlm.runtime.workers import Workers, refuse_forked_process
from charlm.store.run import Metrics
from charlm.text.segments import as_strings

BYTES_PER_NAME = 250
_SCORED_AT_ONCE = 20_000
_CAPITALISED_AT_ONCE = 25_000


class NameModel:
    def __init__(self, known: pl.DataFrame, architecture: Architecture, weights: Weights) -> None:
        """`known` is the list's table."""
        self.known, self.architecture, self.weights = known, architecture, weights
        self._folded = fold(known["name"])
        self.alphabet = Alphabet.of(self._folded)
        encoded = self.alphabet.encode(self._folded)
        self.shortest, self.longest = int(encoded.lengths.min()), int(encoded.lengths.max())
        if len(weights["output_bias"]) != self.alphabet.symbols:
            raise ValueError("its weights belong to another list")
        make = architecture.module("models").predictor
        self.predictor: Predictor = make(weights, encoded, self.alphabet.symbols)

    def generate(
        self, count: int = 100, *, exclude: Iterable[str] = (), **options: Any
    ) -> pl.DataFrame:
        """New, different names: `name`, `length` and `log10_prob`.

        Takes the options of `generate_names`, as in `starts_with="Bad "`. There are fewer than
        `count` rows, and a logged warning, where the constraints allow no more.
        """
        if options.get("never_repeat"):
            raise InputError("never_repeat needs a dataset. Pass the earlier names as exclude.")
        avoided = {"exclude": as_rows(exclude, "exclude")["name"]}
        return self.draw(DrawOptions.parse(count=count, **options), avoided, Workers.local())[0]

    def score(self, names: Iterable[str]) -> pl.DataFrame:
        """`name`, `length`, `log10_prob` and `nats_per_char`, in the order given.

        The scores are null for a name with a character that the list lacks.
        """
        return self.score_rows(as_rows(names, "names"), Workers.local()).drop("source", "row")

    def __repr__(self) -> str:
        return f"<{self.architecture.name} model of {self.known.height:,} names>"

    def draw(
        self, options: DrawOptions, avoided: Mapping[str, pl.Series], workers: Workers
    ) -> tuple[pl.DataFrame, Metrics]:
        """`avoided` holds names that must not appear, by the constraint that forbids them."""
        workers.require(options.count * BYTES_PER_NAME, "This --count", "ask for fewer names")
        shape = Shape.of(options, self.alphabet, self.shortest, self.longest)
        usual = self.architecture.temperature
        temperature = usual if options.temperature is None else options.temperature
        as_scored = options.unfiltered and temperature == 1
        walk = Walk(self.predictor, self.alphabet, shape, None if as_scored else temperature)
        checks = checks_for(options, self._folded, avoided)
        # With the same random numbers, each run would first draw the names of all before it.
        published = len(avoided.get("never_repeat", ()))
        rng = np.random.default_rng([options.seed or 0, published] if published else options.seed)
        order = Order(options.count, checks, not options.unfiltered, rng)
        # Threads share out whole branches, which beats sharing out each small product.
        with threadpool_limits(1, "blas"):
            order.fill(walk, workers)
        parts = [part["name"] for part in order.names.iter_slices(_CAPITALISED_AT_ONCE)]
        capitalised = workers.stream(self._capitals.apply, parts)
        names = pl.concat([order.names["name"].clear(), *capitalised])
        lengths = names.str.len_chars().cast(pl.Int64).alias("length")
        rows = pl.DataFrame([names, lengths, order.names["log10_prob"]])
        return rows, _report(order)

    def score_rows(self, rows: pl.DataFrame, workers: Workers) -> pl.DataFrame:
        """Add the length and scores to tidied names with their `source` and `row`."""
        refuse_long(rows)
        folded = fold(rows["name"])
        spelled = self.alphabet.spells(folded)
        parts = folded.filter(spelled).to_frame().iter_slices(_SCORED_AT_ONCE)
        with threadpool_limits(1, "blas"):
            scored = list(workers.stream(self._log10_probabilities, parts))
        scores = np.full(rows.height, np.nan)
        scores[spelled.to_numpy()] = np.concatenate([np.zeros(0), *scored])
        return rows.with_columns(
            length=folded.str.len_chars().cast(pl.Int64),
            log10_prob=pl.Series(scores).fill_nan(None),
        ).with_columns(nats_per_char=-pl.col("log10_prob") * np.log(10) / (pl.col("length") + 1))

    def _log10_probabilities(self, folded: pl.DataFrame) -> np.ndarray:
        return log10_probabilities(self.predictor, self.alphabet.encode(folded["name"]))

    @cached_property
    def _capitals(self) -> Capitals:
        return Capitals(self.known["name"])


def as_rows(names: Iterable[str], argument: str) -> pl.DataFrame:
    """Names in memory, in the form that `read_list` gives them."""
    refuse_forked_process()
    try:
        given = pl.Series("name", as_strings(names), pl.String)
    except InputError as error:
        raise InputError(f"{argument}: give a list of strings. {error}") from None
    rows = pl.DataFrame([tidy(given).fill_null("")]).with_row_index("row", offset=1)
    return rows.with_columns(source=pl.lit(argument))


def _report(order: Order) -> Metrics:
    metrics: Metrics = {"names": order.names.height, "shortfall": order.shortfall}
    metrics["draws"] = order.candidates
    if order.shortfall:
        metrics["shortfall_constraint"] = constraint = order.hardest_constraint()
        advice = "a higher --temperature" if constraint in ("known", "duplicate") else "easing it"
        cause = f"The constraint that rejected most was `{constraint}`; try {advice}."
        if constraint == "effort":
            cause = "Such names take too many steps each; ask for fewer or shorter ones."
        log.warning(f"Found {order.names.height:,} of {order.count:,} names. {cause}")
    return metrics
