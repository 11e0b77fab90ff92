"""The weights and discounts under which a text is likeliest.

With all else fixed, the mixture is linear in one order's three discounts, so its log likelihood is
concave in them. Each sweep takes a Newton step on every order, and steps of EM on the weights.
"""

from dataclasses import dataclass

import numpy as np

from charlm.lm.refine.evidence import Evidence
from charlm.runtime.stopping import stop_if_asked

MOST_SWEEPS = 60
ENOUGH = 1e-5
"""A sweep that gains fewer nats a token is the last."""
WEIGHT_STEPS = 10
DOUBT = 0.3
"""The standard deviation of a discount around its estimate, which a short text cannot outweigh."""
LOWEST, HIGHEST = np.full(3, 0.05), np.array([1.0, 2.0, 3.0]) - 0.001
HALVINGS = 8


@dataclass
class Tuning:
    evidence: list[Evidence]
    weights: np.ndarray
    discounts: list[np.ndarray]
    """[orders, 3] for each model; no orders for one without counts."""

    def __post_init__(self) -> None:
        self._estimates = [own.copy() for own in self.discounts]
        self._found = np.array([self._by_order(n)[-1] for n in range(len(self.evidence))])
        self._found *= [own.shares for own in self.evidence]

    def perplexity(self) -> float:
        return float(np.exp(-np.log(self.weights @ self._found).mean()))

    def improve(self, with_weights: bool) -> None:
        for _ in range(MOST_SWEEPS):
            stop_if_asked()
            before = self.perplexity()
            for _ in range(WEIGHT_STEPS * with_weights):
                self.weights = self.weights * (self._found / (self.weights @ self._found)).mean(1)
            for model in range(len(self.evidence)):
                self._improve_discounts(model)
            if np.log(before / self.perplexity()) < ENOUGH:
                return

    def _by_order(self, model: int) -> list[np.ndarray]:
        """The probabilities from the floor upwards."""
        found = [self.evidence[model].floor]
        for level, discounts in zip(
            self.evidence[model].levels, self.discounts[model], strict=True
        ):
            found.append(level.probabilities(discounts, found[-1]))
        return found

    def _improve_discounts(self, model: int) -> None:
        """From the top order down, since a step leaves the shorter ones' probabilities alone."""
        evidence, discounts = self.evidence[model], self.discounts[model]
        shorter, passed_on = self._by_order(model), evidence.shares
        for order, level in reversed(list(enumerate(evidence.levels))):
            slopes = (level.followers * shorter[order] - level.own) * passed_on
            mixture, weighted = self.weights @ self._found, slopes * self.weights[model]
            step = _step(mixture, weighted, discounts[order], self._estimates[model][order])
            discounts[order] += step
            self._found[model] += step @ slopes
            passed_on = passed_on * level.backoff(discounts[order])


def _step(
    mixture: np.ndarray, slopes: np.ndarray, now: np.ndarray, prior: np.ndarray
) -> np.ndarray:
    """A change of three discounts that stays within their bounds and makes nothing worse."""

    def merit(step: np.ndarray) -> float:
        likelihood = np.log(np.maximum(mixture + step @ slopes, 1e-300)).sum()
        return float(likelihood - np.square((now + step - prior) / DOUBT).sum() / 2)

    ratios = slopes / mixture
    gradient = ratios.sum(1) - (now - prior) / DOUBT**2
    is_free = np.where(gradient > 0, now < HIGHEST - 1e-9, now > LOWEST + 1e-9)
    curvature = (ratios @ ratios.T) * np.outer(is_free, is_free) + np.eye(3) / DOUBT**2
    step = np.clip(now + np.linalg.solve(curvature, gradient * is_free), LOWEST, HIGHEST) - now
    steps, unchanged = (step / 2**n for n in range(HALVINGS)), merit(np.zeros(3))
    return next((own for own in steps if merit(own) > unchanged), np.zeros(3))
