"""A dataset's metrics over its runs. Only manifests are read."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from markupsafe import Markup

from charlm.options import flag
from charlm.report import charts
from charlm.report.inventory import Entry
from charlm.report.panel import Panel, without_folders
from charlm.store.manifest import Json, Manifest

MOST_RUNS = 60
MOST_TRENDS = 4
# These differ from night to night in a job that is otherwise the same.
_OCCASIONAL = dict.fromkeys(("corpus", "names", "from_arpa", "sha256", "seed"))


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    change: float | None
    """As a share of its value in the previous run with the same options."""


def figures(entry: Entry) -> list[Figure]:
    """The current run's main metrics, the headline first."""
    previous = predecessor(entry)
    now, before = _numbers(entry.current.manifest), _numbers(previous) if previous else {}
    return [
        Figure(name, now[name], now[name] / before[name] - 1 if before.get(name) else None)
        for name in entry.kind.figures
        if name in now
    ]


def predecessor(entry: Entry) -> Manifest | None:
    current = entry.current.manifest
    earlier = (run.manifest for run in entry.runs if run.manifest.run < current.run)
    options = current.parameters | _OCCASIONAL
    return next((m for m in earlier if m.parameters | _OCCASIONAL == options), None)


def made(manifest: Manifest) -> datetime:
    return datetime.fromisoformat(manifest.timings["started"])


def as_typed(value: Json) -> str:
    """An option's value as on a command line, where a number has no separators."""
    return " ".join(map(str, value)) if isinstance(value, list) else str(value)


@dataclass(frozen=True)
class History:
    runs: list[Manifest]
    """The current run and the newest others, oldest first."""
    current: int

    @classmethod
    def of(cls, entry: Entry) -> History:
        current = entry.current.manifest
        others = [run.manifest for run in entry.runs if run.manifest.run != current.run]
        runs = sorted([current, *others[: MOST_RUNS - 1]], key=lambda manifest: manifest.run)
        return cls(runs, runs.index(current))

    def sparkline(self, metric: str) -> Markup | None:
        return charts.sparkline(self._series(metric), self.current) if len(self.runs) > 1 else None

    def trends(self, metrics: list[str]) -> list[Panel]:
        """A chart for each of the first few metrics that moved."""
        first, last = made(self.runs[0]), made(self.runs[-1])
        form = "%H:%M" if first.date() == last.date() else "%Y-%m-%d"
        dates = {0: f"{first:{form}}", len(self.runs) - 1: f"{last:{form}}"}
        series = {name: self._series(name) for name in metrics}
        moved = [name for name, values in series.items() if np.nanmin(values) < np.nanmax(values)]
        return [
            Panel(name, chart=charts.trend(series[name], self.current, dates), width="narrow")
            for name in moved[:MOST_TRENDS]
        ]

    def table(self, leading: list[str]) -> list[dict[str, Json]]:
        """Newest first: the options that differ, the `leading` metrics, and others that occur."""
        given = dict.fromkeys(name for run in self.runs for name in run.parameters)
        options = [n for n in given if len({repr(run.parameters.get(n)) for run in self.runs}) > 1]
        numbers = [_numbers(run) for run in self.runs]
        metrics = dict.fromkeys([*leading, *(n for each in numbers for n in each if each[n])])
        return [
            {"run": run.run + (" (current)" if at == self.current else "")}
            | {
                flag(name): as_typed(without_folders(run.parameters.get(name, "")))
                for name in options
            }
            | {name: numbers[at].get(name) for name in metrics}
            | {"seconds": run.timings["seconds"]}
            for at, run in reversed(list(enumerate(self.runs)))
        ]

    def _series(self, metric: str) -> np.ndarray:
        return np.array([_numbers(run).get(metric, np.nan) for run in self.runs], float)


def _numbers(manifest: Manifest) -> dict[str, float]:
    """The metrics that measure something, with the n-grams of all orders as one."""
    metrics = {name: sum(v) if name == "ngrams" else v for name, v in manifest.metrics.items()}
    return {n: v for n, v in metrics.items() if isinstance(v, int | float) and n != "seed"}
