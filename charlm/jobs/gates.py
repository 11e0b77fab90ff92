"""`--expect`: conditions on a run's metrics."""

import operator
import re
from dataclasses import dataclass
from typing import Self

from charlm.errors import GateError, InputError
from charlm.store.manifest import Metrics

COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
}
_CONDITION = re.compile(
    rf"([a-z_][a-z0-9_]*(?:\[[0-9]{{1,2}}\])*)\s*({'|'.join(COMPARISONS)})\s*"
    r"([-+]?(?:[0-9]+(?:_[0-9]+)*(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
)


@dataclass(frozen=True)
class Gate:
    text: str
    metric: str
    comparison: str
    bound: float

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _CONDITION.fullmatch(text.strip())
        if not match:
            raise InputError(
                f"{text!r} is no condition. Write a metric, a comparison and a number, in quotes: "
                "'tokens>=1e6'."
            )
        return cls(text, match[1], match[2], float(match[3]))

    def check(self, metrics: Metrics) -> None:
        figures = _flatten(metrics)
        if self.metric not in figures:
            known = ", ".join(figures)
            raise InputError(f"--expect: no metric {self.metric!r}. This run has: {known}.")
        value = figures[self.metric]
        if value is None or not COMPARISONS[self.comparison](value, self.bound):
            found = value and round(value, 6)
            raise GateError(
                f"Expected {self.text}, but {self.metric} is {found}. The current run is unchanged."
            )


def _flatten(metrics: Metrics) -> dict[str, float | None]:
    """Metrics as single numbers. A list's items count from 1, so `ngrams[2]` is the bigrams."""
    figures: dict[str, float | None] = {}
    for name, value in metrics.items():
        if isinstance(value, list):
            figures |= _flatten({f"{name}[{n}]": item for n, item in enumerate(value, start=1)})
        elif value is None or isinstance(value, int | float):
            figures[name] = value
    return figures
