"""An inventory -> a `report` run."""

from datetime import UTC, datetime

from charlm import __version__
from charlm.report.inventory import Entry
from charlm.report.panel import shown
from charlm.report.sections import Card, sections
from charlm.runtime.progress import progress
from charlm.store.draft import Draft, Outcome
from charlm.store.manifest import Metrics

PAGE = "index.html"
SHOWN_WARNINGS = 20


def write_report(entries: list[Entry], title: str, draft: Draft) -> Outcome:
    cards, by_address = [], {entry.address: entry for entry in entries}
    with progress("Drawing", len(entries)) as advance:
        for entry in entries:
            cards.append(Card.of(entry, by_address))
            advance(1)
    warnings = [{"dataset": c.entry.address, "warning": text} for c in cards for text in c.warnings]
    metrics: Metrics = {
        "datasets": len(entries),
        "runs": sum(len(entry.runs) for entry in entries),
        "warnings": len(warnings),
    }
    draft.put(PAGE, _render(cards, title, metrics).encode(errors="xmlcharrefreplace"))
    return Outcome(metrics, warnings[:SHOWN_WARNINGS])


def _render(cards: list[Card], title: str, metrics: Metrics) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("charlm.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["shown"] = shown
    return environment.get_template("page.html").render(
        title=title,
        findings=sections(cards, finds=True),
        others=sections(cards, finds=False),
        totals=metrics,
        made=datetime.now(UTC),
        version=__version__,
    )
