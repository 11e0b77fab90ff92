"""What a run left out of its input, and why."""

from charlm.report.panel import Panel
from charlm.store.manifest import Json
from charlm.store.run import Run

FAULTS = {"bad_files": "unreadable files", "bad_rows": "unreadable rows"}
REASONS = FAULTS | {
    "missing_text": "rows without text",
    "skipped_files": "empty, hidden or accompanying files",
    "title_rows": "rows above the header",
    "excluded_rows": "rows that --where left out",
    "dropped_markers": "literal <s> and </s>",
}


def dropped_rows(run: Run) -> list[dict[str, Json]]:
    """The reasons for which anything was dropped."""
    return [row for row in dropped(run).rows if row["count"]]


def dropped(run: Run) -> Panel:
    metrics = run.manifest.metrics
    rows = [{"reason": reason, "count": metrics.get(name, 0)} for name, reason in REASONS.items()]
    notes = [] if any(row["count"] for row in rows) else ["Nothing was dropped."]
    if unwrapped := metrics.get("unwrapped_files"):
        notes.append(f"Files whose hard-wrapped lines were joined: {unwrapped:,}.")
    return Panel("Dropped", " ".join(notes), rows=rows, width="narrow")
