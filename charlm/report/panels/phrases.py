"""The panels of findings: top phrases, collocations, keyness, trends and matches."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
import polars.selectors as cs
from markupsafe import Markup

from charlm.phrases.collocations import CollocationOptions
from charlm.phrases.findings.examples import sentences
from charlm.phrases.findings.rows import WORDS, Findings
from charlm.phrases.grouping.groups import Groups, column_and_period, in_their_order
from charlm.phrases.matching.phrases import Pattern, patterns_of
from charlm.phrases.options import GroupOptions
from charlm.report import charts
from charlm.report.panel import Panel, marking, shown
from charlm.runtime.workers import Workers
from charlm.store.run import Json, Run
from charlm.tokens.stored import Tokens

ROWS = 8
GROUPS = 24
FEW_GROUPS = 4
"""Up to so many, each gets a table of its own."""
ORDERS = 4
GROUPED_ORDERS = 3
PHRASES = 12
_TEXT = ["left", "match", "right"]


@dataclass(frozen=True)
class _Card:
    run: Run

    @cached_property
    def findings(self) -> Findings:
        return Findings.of(self.run)

    @property
    def given(self) -> dict[str, Json]:
        return self.run.manifest.parameters

    def with_examples(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Null if the `tokens` run has gone."""
        root = self.run.path.parents[3]
        upstream = Run.salvage(root / self.run.manifest.inputs[0]["address"])
        if rows.is_empty() or not (upstream and upstream.is_whole()):
            return rows.with_columns(example=pl.lit(None, pl.String))
        tokens, patterns = Tokens.of(upstream), list(map(self._patterns, rows.select(WORDS).rows()))
        with TemporaryDirectory() as scratch:
            if "group" in rows:
                options = GroupOptions(
                    by=self.given["by"], date_format=self.given.get("date_format")
                )
                groups = Groups.find(tokens, options, Path(scratch), Workers.local())
                found = sentences(tokens, patterns, rows["group"].to_list(), groups.of)
            else:
                found = sentences(tokens, patterns)
        return rows.with_columns(example=pl.Series(found, dtype=pl.String))

    def _patterns(self, words: tuple[str, ...]) -> list[Pattern]:
        given = {name: self.given[name] for name in ("window", "word") if name in self.given}
        reach = CollocationOptions.parse(**given).reach
        patterns: list[Pattern] = [[words[0], *[None] * n, *words[1:]] for n in range(reach)]
        return patterns + [own[::-1] for own in patterns if self.given.get("word")]

    def table(self, title: str, note: str, rows: pl.DataFrame, *figures: str) -> Panel:
        chosen = rows.select("phrase", *(name for name in figures if name in rows), "example")
        marked = [r | {"example": marking(r["example"], r["phrase"])} for r in chosen.to_dicts()]
        return Panel(title, note if marked else "No phrase qualifies.", rows=marked, width="full")

    def by_group(self, title: str, columns: dict[str, pl.DataFrame], rank: str) -> Panel:
        """A row for each group, with an example of the first phrase in its last column."""
        every = pl.concat(rows.select("group", rank) for rows in columns.values())
        groups, note = self._shown_groups(every, rank)
        *_, last = columns.values()
        among = pl.col("group").is_in(groups.implode(), nulls_equal=True)
        firsts = self.with_examples(last.filter(among, pl.col("group").is_first_distinct()))
        examples = {
            group: marking(*own) for group, *own in firsts["group", "example", "phrase"].rows()
        }
        found = {
            c: dict(rows.group_by("group").agg("phrase").rows()) for c, rows in columns.items()
        }
        rows = [
            {"group": group or "(no value)"}
            | {name: own.get(group, []) for name, own in found.items()}
            | {"example": examples.get(group) or ""}
            for group in groups
        ]
        return Panel(title, note if rows else "No phrase qualifies.", rows=rows, width="full")

    def _shown_groups(self, rows: pl.DataFrame, rank: str) -> tuple[pl.Series, str]:
        groups = in_their_order(rows["group"].unique())
        if len(groups) <= GROUPS:
            return groups, ""
        is_numeric = groups.cast(pl.Float64, strict=False).count() == groups.count()
        if is_numeric or column_and_period(self.given["by"])[1]:
            steps = np.linspace(0, len(groups) - 1, GROUPS).round().astype(int)
            return groups.gather(
                steps
            ), f"{GROUPS} of {len(groups):,} groups, from the first to the last."
        leading = (
            rows.group_by("group").agg(pl.max(rank)).sort(rank, "group", descending=[True, False])
        )
        return leading["group"].head(
            GROUPS
        ).sort(), f"The {GROUPS} leading ones of {len(groups):,} groups."


def counts(run: Run) -> list[Panel]:
    card = _Card(run)
    orders = range(1, min(card.given["order"], GROUPED_ORDERS if card.given["by"] else ORDERS) + 1)
    names = {n: "Words" if n == 1 else f"Phrases of {n}" for n in orders}
    if card.given["by"]:
        found = {names[n]: card.findings.ngrams(n, ROWS // 2) for n in orders}
        return [card.by_group("The commonest in each group", found, "count")]
    found = {names[n]: card.with_examples(card.findings.ngrams(n, ROWS)) for n in orders}
    return [card.table(name, "", rows, "count", "documents") for name, rows in found.items()]


def collocations(run: Run) -> list[Panel]:
    card = _Card(run)
    if card.given.get("by"):
        found = {"pairs": card.findings.pairs(ROWS)}
        return [card.by_group("Each group's pairs", found, "log_likelihood")]
    measures = [
        ("Best attested", "Frequent, and far more so than by chance.", "log_likelihood"),
        ("Most exclusive", "Seldom found apart: names and fixed phrases.", "log_dice"),
    ]
    return [
        card.table(title, note, card.with_examples(card.findings.pairs(ROWS, by)), "count", by)
        for title, note, by in measures[: 1 if card.given.get("word") else None]
    ]


def keyness(run: Run) -> list[Panel]:
    card, figures = _Card(run), ("count", "documents", "reference_count", "log_ratio")
    rows = card.findings.key(ROWS)
    if not card.given["by"]:
        fewer = card.findings.key(ROWS, -1).select(
            "phrase", "count", "reference_count", "log_ratio"
        )
        return [
            card.table(
                "More frequent than in the reference", "", card.with_examples(rows), *figures
            ),
            Panel("Less frequent than in the reference", rows=fewer.to_dicts(), width="full"),
        ]
    if not 0 < rows["group"].n_unique() <= FEW_GROUPS:
        return [
            card.by_group("What sets each group apart", {"key phrases": rows}, "log_likelihood")
        ]
    groups = card.with_examples(rows).partition_by("group")
    return [
        card.table(f"Key phrases: {own['group'][0] or '(no value)'}", "", own, *figures)
        for own in groups
    ]


def trends(run: Run) -> list[Panel]:
    card, series = _Card(run), run.read("series")
    words = series.select(WORDS).columns
    lines = series.group_by(words, maintain_order=True).agg("per_million", "group")
    first, *_, last = lines["group"][0] if len(lines) else ("", "")
    note = f"Each line is a rate, from {first} to {last}. The example is from its peak."

    def panel(title: str, rows: pl.DataFrame) -> Panel:
        rows = card.with_examples(rows.with_columns(group="peak")).drop("group")
        rows = rows.join(lines.drop("group"), words, maintain_order="left")
        table = card.table(title, note, rows, "per_million", "peak", "count", "score")
        for row in table.rows:
            row["per_million"] = charts.course(row["per_million"])
        return table

    rising, falling = (card.findings.trending(ROWS, sign) for sign in (1, -1))
    panels = [panel("Rising", rising), panel("Falling", falling)]
    if asked := patterns_of(card.given["phrase"], card.findings.tokenizer):
        rows = pl.DataFrame([[word or "*" for word in own] for own in asked], words, orient="row")
        rows = rows.with_columns(phrase=pl.Series(card.given["phrase"])).join(
            lines, words, maintain_order="left"
        )
        courses = [
            {"phrase": p, "per_million": charts.course(own)}
            for p, own in rows["phrase", "per_million"].rows()
        ]
        panels.insert(0, Panel("Asked for", f"From {first} to {last}.", rows=courses, width="full"))
    return panels


def matches(run: Run) -> list[Panel]:
    sizes = run.scan("matches").group_by("phrase").len().collect()
    sizes = sizes.sort("len", "phrase", descending=[True, False]).head(PHRASES)
    panels = []
    for phrase, size in sizes.rows():
        own = run.scan("matches").filter(pl.col("phrase") == phrase)
        rows = own.gather_every(max(1, size // ROWS)).head(ROWS).collect()
        places = rows.select(~cs.by_name("phrase", "doc", *_TEXT) - cs.nested()).to_dicts()
        line = Markup("{}<mark>{}</mark>{}")
        lines = (line.format(*map(shown, own)) for own in rows.select(_TEXT).rows())
        found = [place | {"example": own} for place, own in zip(places, lines, strict=True)]
        note = f"{size:,} in all" + (", of which these are evenly spread." if size > ROWS else ".")
        panels.append(Panel(phrase, note, rows=found, width="full"))
    return panels or [Panel("", "No phrase was found.")]
