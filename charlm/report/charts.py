"""Charts as inline SVG. Their labels stay text, in the page's own font."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from markupsafe import Markup

from charlm.report.queries import Histogram

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BLUE, TEAL, AMBER, GREY = "#2f62d9", "#14a08b", "#e3912b", "#697386"
SERIES = BLUE, TEAL, AMBER
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "charlm",
    "text.parse_math": False,
    "font.size": 9,
    "text.color": GREY,
    "axes.labelcolor": GREY,
    "axes.edgecolor": "#c9cfdb",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": "#e9ecf2",
    "xtick.color": "#c9cfdb",
    "xtick.labelcolor": GREY,
    "ytick.labelcolor": GREY,
    "ytick.left": False,
    "legend.frameon": False,
    "lines.linewidth": 2,
    "lines.markersize": 4,
}
Numbers = Sequence[float] | np.ndarray


def zipf(ranks: np.ndarray, counts: np.ndarray) -> Markup:
    with _axes("rank", "count") as axes:
        ideal = [counts[0], counts[0] / ranks[-1]]
        axes.plot(ranks, counts, "o", color=BLUE, markersize=3.5, label="this corpus", zorder=3)
        axes.plot(ranks[[0, -1]], ideal, "--", color=AMBER, linewidth=1.2, label="1 / rank")
        axes.set(xscale="log", yscale="log")
        return _svg(axes)


def discounts(by_order: list[list[float]]) -> Markup:
    with _axes("order", "discount") as axes:
        orders = np.arange(1, len(by_order) + 1)
        series = zip(np.transpose(by_order), ("D1", "D2", "D3+"), SERIES, strict=True)
        for values, name, color in series:
            axes.plot(orders, values, "o-", color=color, label=name)
        axes.set(xticks=orders, ylim=(0, 1.1 * np.max(by_order)))
        return _svg(axes)


def spread(histogram: Histogram, measure: str, unit: str, logarithmic: bool = False) -> Markup:
    """Stacked layers. If `logarithmic`, the histogram is of the measure's log10."""
    edges = 10**histogram.edges if logarithmic else histogram.edges
    with _axes(measure, unit) as axes:
        below = np.zeros(len(edges) - 1)
        for (name, counts), color in zip(histogram.counts.items(), SERIES, strict=False):
            axes.stairs(below + counts, edges, baseline=below, fill=True, color=color, label=name)
            below = below + counts
        axes.set(xscale="log" if logarithmic else "linear")
        axes.locator_params("y", integer=True, nbins=5)
        return _svg(axes)


def training(epochs: Numbers, loss: Numbers, validation: Numbers, baseline: float) -> Markup:
    with _axes("epoch", "nats a character") as axes:
        marker = "o" if len(epochs) < 20 else ""
        axes.plot(epochs, validation, marker=marker, color=BLUE, label="validation", zorder=3)
        axes.plot(epochs, loss, marker=marker, color=TEAL, linewidth=1.2, label="training")
        axes.axhline(baseline, color=AMBER, linestyle="--", linewidth=1.4, label="baseline")
        axes.locator_params("x", integer=True, min_n_ticks=1)
        return _svg(axes)


def trend(values: Numbers, current: int, dates: Mapping[int, str]) -> Markup:
    """A metric over runs, oldest first, with the current run ringed."""
    with _axes("", "", size=(3.3, 1.6), margins=(0.6, 0.3, 0.15, 0.1)) as axes:
        axes.plot(values, "o-", color=BLUE, linewidth=1.5, markersize=3)
        axes.plot(current, values[current], "o", color=AMBER, markersize=9, fillstyle="none")
        axes.set_xticks(list(dates), list(dates.values()))
        axes.margins(0.12, 0.15)
        axes.locator_params("y", nbins=4)
        return _svg(axes, named_x=True)


def sparkline(values: Numbers, current: int) -> Markup:
    with _axes("", "", size=(1.3, 0.26), margins=(0, 0, 0, 0)) as axes:
        axes.plot(values, color=BLUE, linewidth=1.2)
        axes.plot(current, values[current], "o", color=AMBER, markersize=3.5)
        axes.margins(0.05, 0.2)
        axes.set(xticks=[], yticks=[], frame_on=False)
        return _svg(axes)


def course(values: Numbers) -> Markup:
    """A small line above its zero. A page has dozens, which Matplotlib would take seconds for."""
    heights = 27 - 25 * np.divide(values, max(values) or 1)
    points = " ".join(
        f"{x:.1f},{y:.1f}" for x, y in zip(np.linspace(1, 129, len(values)), heights, strict=True)
    )
    return Markup(
        '<svg class="course" viewBox="0 0 130 28" role="img" aria-label="its course">'
        '<polygon points="1,27 {0} 129,27" fill="#d5e1fb"/>'
        '<polyline points="{0}" fill="none" stroke="{1}" stroke-width="1.5"/></svg>'
    ).format(points, BLUE)


@contextmanager
def _axes(
    x: str,
    y: str,
    size: tuple[float, float] = (5.8, 2.9),
    margins: tuple[float, float, float, float] = (0.65, 0.48, 0.15, 0.28),
) -> Iterator[Axes]:
    """Sizes are in inches. Fixed margins spare a second drawing, which a layout engine needs."""
    from matplotlib import style
    from matplotlib.figure import Figure

    (width, height), (left, bottom, right, top) = size, margins
    box = (left / width, bottom / height, 1 - (left + right) / width, 1 - (bottom + top) / height)
    with style.context(STYLE, after_reset=True):
        yield Figure(size).add_axes(box, xlabel=x, ylabel=y)


def _svg(axes: Axes, named_x: bool = False) -> Markup:
    from matplotlib import ticker

    for axis in [axes.yaxis] if named_x else [axes.xaxis, axes.yaxis]:
        if axis.get_scale() == "log":
            decades = np.ptp(np.log10(axis.get_view_interval()))
            steps = (1,) if decades > 2.5 else (1, 2, 5) if decades > 1 else range(1, 10)
            axis.set_major_locator(ticker.LogLocator(subs=tuple(steps)))
        axis.set_major_formatter(lambda value, _: _tick(value))
    axes.minorticks_off()
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderaxespad=0)
    text = io.StringIO()
    unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    axes.figure.savefig(text, format="svg", metadata=unsigned, transparent=True)  # type: ignore[union-attr]
    return Markup("<svg" + text.getvalue().partition("<svg")[2])


def _tick(value: float) -> str:
    for size, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if size <= abs(value) < 1000 * size:
            return f"{value / size:.5g}{suffix}"
    return f"{value:.5g}"
