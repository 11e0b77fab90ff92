"""The panels of a cleaned corpus: what was dropped and why, and what it shares with a reference."""

import json

import polars as pl

from charlm.filtering.rules import REASONS
from charlm.filtering.write import EXAMPLES_FILE
from charlm.phrases.findings.top import top
from charlm.report import queries
from charlm.report.panel import Panel, excerpt
from charlm.report.panels.dropped import dropped, dropped_rows
from charlm.store.run import Run

PASSAGES = 10


def filtered(run: Run) -> list[Panel]:
    metrics, examples = run.manifest.metrics, json.loads((run.path / EXAMPLES_FILE).read_bytes())
    reasons = sorted(filter(metrics.get, REASONS), key=lambda reason: -metrics[reason])
    rows = [
        {"verdict": verdict, "meaning": REASONS.get(verdict, ""), "documents": metrics[verdict]}
        for verdict in ("kept", *reasons)
    ]
    shown = [Panel(f"Dropped as {r}", REASONS[r] + ".", rows=examples[r]) for r in reasons]
    return [Panel("Verdicts", rows=rows, bar="documents", width="full"), *shown, *_unread(run)]


def overlaps(run: Run) -> list[Panel]:
    columns = "source", "row", "reference_source", "reference_row", "tokens", excerpt("text")
    files = [file.select(columns) for file in queries.parts(run, "overlaps")]
    rows = top(files, pl.col("tokens"), PASSAGES, pl.lit(True)).to_dicts()
    note = "" if rows else "No document shares a passage with the reference."
    return [Panel("Longest shared passages", note, rows=rows, width="full"), *_unread(run)]


def _unread(run: Run) -> list[Panel]:
    return [dropped(run)] if dropped_rows(run) else []
