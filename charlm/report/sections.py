"""Datasets -> cards, gathered into a section for each corpus and model."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from markupsafe import Markup

from charlm.options import flag
from charlm.report import checks, history
from charlm.report.inventory import Entry
from charlm.report.kinds import CHAPTERS
from charlm.report.panel import Panel, without_folders
from charlm.storage import below
from charlm.store.manifest import Json, Manifest
from charlm.tokens.options import CorpusOptions

_FLOWS = {"counts": "ngram_counts", "collocations": "collocations"}


@dataclass(frozen=True)
class Card:
    entry: Entry
    made: datetime
    options: list[str]
    warnings: list[str]
    figures: list[history.Figure]
    sparkline: Markup | None
    panels: list[Panel]
    trends: list[Panel]
    runs: list[dict[str, Json]]

    @classmethod
    def of(cls, entry: Entry, entries: Mapping[str, Entry]) -> Card:
        manifest, figures = entry.current.manifest, history.figures(entry)
        past, metrics = history.History.of(entry), [figure.name for figure in figures]
        return cls(
            entry,
            made=history.made(manifest),
            options=_arguments(
                {n: without_folders(manifest.parameters.get(n)) for n in entry.kind.options}
            ),
            warnings=checks.warnings(entry, entries),
            figures=figures,
            sparkline=past.sparkline(metrics[0]),
            panels=entry.kind.panels(entry.current) if entry.is_whole else [],
            trends=past.trends(metrics),
            runs=past.table(metrics),
        )


@dataclass(frozen=True)
class Section:
    chapter: str
    name: str
    cards: list[Card]
    missing: dict[str, str]
    """What its corpus has no run of, and the command that adds it."""


def sections(cards: list[Card], finds: bool) -> list[Section]:
    """Those of findings, or the others."""
    found: dict[tuple[int, str], list[Card]] = {}
    names: dict[str, str] = {}
    for card in (card for card in cards if card.entry.kind.finds == finds):
        name = card.entry.section
        if finds:  # Those about parts of one source stand together.
            name = names.setdefault(card.entry.current.manifest.origin, name)
        place = CHAPTERS.index(card.entry.kind.chapter), name
        found.setdefault(place, []).append(card)
    current = [card.entry.current.manifest for card in cards]
    return [
        Section(CHAPTERS[at], name, own, _missing(own[0].entry.current.manifest, current))
        for (at, name), own in sorted(found.items())
    ]


def _missing(corpus: Manifest, current: list[Manifest]) -> dict[str, str]:
    if corpus.kind != "tokens":
        return {}
    given, fields = corpus.parameters, CorpusOptions.model_fields
    chosen = {n: given[n] for n in fields if n in given and given[n] != fields[n].default}
    options = " ".join(
        _arguments({n: _from_here(v) for n, v in ({"corpus": given["corpus"]} | chosen).items()})
    )
    there = {other.kind for other in current if other.origin == corpus.origin}
    return {kind: f"charlm {flow} {options}" for kind, flow in _FLOWS.items() if kind not in there}


def _from_here(value: Json) -> Json:
    """A path below the working folder stays usable. No other shows its folders."""
    if isinstance(value, list):
        return list(map(_from_here, value))
    steps = below(Path(value), Path.cwd()) if isinstance(value, str) else None
    return "/".join(steps) if steps else without_folders(value)


def _arguments(options: dict[str, Json]) -> list[str]:
    """Options as one would type them, without those that are off or empty."""
    arguments = []
    for name, value in options.items():
        repeated = isinstance(value, list) and all(isinstance(item, str) for item in value)
        for item in value if repeated else [value]:
            if item is True:
                arguments.append(flag(name))
            elif item is not False and item not in (None, "", []):
                text = shlex.quote(item) if isinstance(item, str) else history.as_typed(item)
                arguments.append(f"{flag(name)} {text}")
    return arguments
