"""Signs that a dataset's current run deserves a look."""

from collections.abc import Iterator, Mapping

from charlm.report import history
from charlm.report.inventory import Entry
from charlm.report.panels.dropped import FAULTS

LARGE_CHANGE = 0.2
# The others only repeat their input's reading metrics.
_READERS = ("tokens", "scores", "filtered", "overlaps", "matches", "name_sequences", "name_scores")


def warnings(entry: Entry, entries: Mapping[str, Entry]) -> list[str]:
    """`entries` holds every dataset by its address."""
    damage = [] if entry.is_whole else ["Files of this run are missing. Run its flow again."]
    return [*damage, *_jump(entry), *_reading(entry), *_generating(entry), *_behind(entry, entries)]


def _jump(entry: Entry) -> Iterator[str]:
    headline, *others = history.figures(entry)
    for figure in (headline, *(other for other in others if other.name == entry.kind.watched)):
        if figure.change and abs(figure.change) > LARGE_CHANGE:
            way = "rose" if figure.change > 0 else "fell"
            yield f"{figure.name} {way} by {abs(figure.change):,.0%} since the previous run."


def _reading(entry: Entry) -> Iterator[str]:
    manifest = entry.current.manifest
    if manifest.kind not in _READERS:
        return
    for metric, reason in FAULTS.items():
        if count := manifest.metrics.get(metric):
            yield f"Skipped {reason}: {count:,}."
    if manifest.metrics.get("new_documents") == 0 and history.predecessor(entry):
        yield "No new documents since the previous run."


def _generating(entry: Entry) -> Iterator[str]:
    metrics = entry.current.manifest.metrics
    if shortfall := metrics.get("shortfall"):
        constraint = metrics.get("shortfall_constraint")
        yield f"{shortfall:,} short of --count" + (
            f"; {constraint} rejected most." if constraint else "."
        )
    if (baseline := metrics.get("baseline_nats_per_char")) and metrics["nats_per_char"] > baseline:
        yield "The model does worse than its Kneser-Ney baseline."


def _behind(entry: Entry, entries: Mapping[str, Entry]) -> Iterator[str]:
    for used in entry.current.manifest.inputs:
        address, _, run = used["address"].partition("/runs/")
        if address in entries:
            now = entries[address].current.manifest
            if now.run > run and now.fingerprint != used["content_hash"]:
                yield f"Made from an earlier run of {address}."
