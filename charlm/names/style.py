"""One style of names: a list, a group of one or a blend, with what predicts its characters."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from charlm.names.alphabet import Alphabet, fold
from charlm.names.architectures import Architecture
from charlm.names.generate.capitals import Capitals
from charlm.names.generate.filters import Check, checks_for
from charlm.names.generate.habits import Habits
from charlm.names.generate.rounds import Request
from charlm.names.generate.shape import Shape
from charlm.names.generate.walk import Walk
from charlm.names.models.blend import Blend
from charlm.names.models.predictor import Predictor, Weights, log10_probabilities
from charlm.names.options import DrawOptions
from charlm.runtime.workers import Workers

_SCORED_AT_ONCE = 20_000
_CAPITALISED_AT_ONCE = 25_000


class Style:
    def __init__(
        self, names: pl.Series, make: Callable[[Style], Predictor], temperature: float
    ) -> None:
        """Takes the list's names, what makes their predictor, and its best temperature."""
        self.names, self.temperature = names, temperature
        self.folded = fold(names)
        self.alphabet = Alphabet.of(self.folded)
        self.predictor = make(self)

    @classmethod
    def of(cls, names: pl.Series, architecture: Architecture, weights: Weights) -> Self:
        def make(own: Style) -> Predictor:
            known, symbols = own.alphabet.encode(own.folded), own.alphabet.symbols
            return architecture.module("models").predictor(weights, known, symbols)

        return cls(names, make, architecture.temperature)

    @classmethod
    def blended(cls, styles: Sequence[Self], weights: Sequence[float]) -> Self:
        names = pl.concat([style.names for style in styles])
        parts = [(style.predictor, style.alphabet) for style in styles]
        temperature = np.average([style.temperature for style in styles], weights=weights)
        return cls(names, lambda own: Blend(parts, weights, own.alphabet), float(temperature))

    def fill(
        self,
        options: DrawOptions,
        avoided: Mapping[str, Check],
        rng: np.random.Generator,
        workers: Workers,
    ) -> tuple[pl.DataFrame, Request]:
        """The names that were found, and how the search went."""
        lengths = self.folded.str.len_chars().to_numpy()
        shape = Shape.of(options, self.alphabet, int(lengths.min()), int(lengths.max()))
        temperature = self.temperature if options.temperature is None else options.temperature
        as_scored = options.unfiltered and temperature == 1
        walk = Walk(self.predictor, self.alphabet, shape, None if as_scored else temperature)
        checks = checks_for(options, self._habits, avoided)
        request = Request(options.count, checks, not options.unfiltered, rng)
        # Threads share out whole branches, which beats sharing out each small product.
        with threadpool_limits(1, "blas"):
            request.fill(walk, workers)
        parts = [part["name"] for part in request.names.iter_slices(_CAPITALISED_AT_ONCE)]
        capitalised = workers.stream(self._capitals.apply, parts)
        names = pl.concat([request.names["name"].clear(), *capitalised])
        length = names.str.len_chars().cast(pl.Int64).alias("length")
        return pl.DataFrame([names, length, request.names["log10_prob"]]), request

    def log10_probabilities(self, folded: pl.Series, workers: Workers) -> np.ndarray:
        """NaN for a name that its alphabet cannot spell."""

        def of(part: pl.DataFrame) -> np.ndarray:
            return log10_probabilities(self.predictor, self.alphabet.encode(part.to_series()))

        spelled, scores = self.alphabet.spells(folded), np.full(len(folded), np.nan)
        parts = folded.filter(spelled).to_frame().iter_slices(_SCORED_AT_ONCE)
        with threadpool_limits(1, "blas"):
            scores[spelled.to_numpy()] = np.concatenate([np.zeros(0), *workers.stream(of, parts)])
        return scores

    @cached_property
    def _habits(self) -> Habits:
        return Habits(self.folded)

    @cached_property
    def _capitals(self) -> Capitals:
        return Capitals(self.names)
