"""The panels of a name model: its list, its training, and the names it made and scored."""

import numpy as np
import polars as pl

from charlm.phrases.findings.top import top
from charlm.report import charts, queries
from charlm.report.panel import Panel, excerpt
from charlm.report.panels.dropped import dropped_rows
from charlm.store.run import Run

NAMES = 60
GROUPS = 12
EXAMPLES = 8
EPOCHS = 6


def listed(run: Run) -> list[Panel]:
    reasons = run.scan("rejected").group_by("reason")
    found = reasons.agg(count=pl.len(), examples=excerpt("name").head(3)).sort("reason")
    rows = found.collect().to_dicts() + [row | {"examples": []} for row in dropped_rows(run)]
    return [
        Panel("The first names", chips=_first_names(run, NAMES // 3)),
        Panel("Dropped", "" if rows else "Nothing was dropped.", rows=rows),
    ]


def training(run: Run) -> list[Panel]:
    history = run.read("history")
    epochs, loss, validation = history.select("epoch", "loss", "validation_loss").to_numpy().T
    baseline = run.manifest.metrics["baseline_nats_per_char"]
    chart = charts.training(epochs, loss, validation, baseline)
    moments = np.unique(np.geomspace(1, history.height, EPOCHS).round().astype(int)) - 1
    samples = history[moments].select("epoch", "samples", validation="validation_loss")
    note = "The baseline is Kneser-Ney. Training loss is the network's alone, with dropout."
    return [
        Panel("Training curves", note, chart),
        Panel("Names drawn along the way", rows=samples.to_dicts()),
    ]


def generated(run: Run) -> list[Panel]:
    total = run.manifest.tables["names"]["rows"]
    note = f"The first {NAMES} of {total:,}." if total > NAMES else "" if total else "None found."
    names = run.scan("names")
    if not total or "group" not in names.collect_schema():
        return [Panel("", note, chips=_first_names(run, NAMES), width="full")]
    groups = names.group_by("group", maintain_order=True).agg(
        excerpt("name").head(NAMES // 3), pl.len()
    )
    return [
        Panel(group, f"{count:,} names.", chips=first)
        for group, first, count in groups.head(GROUPS).collect().iter_rows()
    ]


def scores(run: Run) -> list[Panel]:
    nats = pl.col("nats_per_char")
    histogram = queries.histogram(run.scan("scores"), nats, pl.lit(""))
    if histogram is None:
        return [Panel("Spread of scores", "The model can spell none of these names.")]
    files = [file.select(excerpt("name"), nats) for file in queries.parts(run, "scores")]
    chart = charts.spread(histogram, "nats a character", "names")
    panels = [Panel("Spread of scores", chart=chart)]
    for title, by in (("Most typical", -nats), ("Least typical", nats)):
        rows = top(files, by, EXAMPLES, nats.is_not_null()).to_dicts()
        panels.append(Panel(title, rows=rows, width="narrow"))
    return panels


def _first_names(run: Run, count: int) -> list[str]:
    return run.scan("names").select(excerpt("name")).head(count).collect()["name"].to_list()
