"""The panels of findings: top phrases, collocations, keyness, trends and matches."""

import polars as pl
import polars.selectors as cs
from markupsafe import Markup

from charlm.report import charts
from charlm.report.panel import Panel, shown
from charlm.report.panels.phrase_card import PhraseCard
from charlm.store.run import Run

ROWS = 8
FEW_GROUPS = 4
"""Up to so many, each gets a table of its own."""
ORDERS = 4
GROUPED_ORDERS = 3
PHRASES = 12
_TEXT = ["left", "match", "right"]


def counts(run: Run) -> list[Panel]:
    card = PhraseCard(run)
    orders = range(1, min(card.given["order"], GROUPED_ORDERS if card.given["by"] else ORDERS) + 1)
    names = {n: "Words" if n == 1 else f"Phrases of {n}" for n in orders}
    if card.given["by"]:
        found = {names[n]: card.findings.ngrams(n, ROWS // 2) for n in orders}
        return [card.by_group("The commonest in each group", found, "count")]
    found = {names[n]: card.with_examples(card.findings.ngrams(n, ROWS)) for n in orders}
    return [card.table(name, "", rows, "count", "documents") for name, rows in found.items()]


def collocations(run: Run) -> list[Panel]:
    card = PhraseCard(run)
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
    card, figures = PhraseCard(run), ("count", "documents", "reference_count", "log_ratio")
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
    card = PhraseCard(run)
    courses = card.findings.courses
    first, *_, last = courses["groups"][0] if len(courses) else ("", "")
    note = f"Each line is a rate, from {first} to {last}."

    def drawn(table: Panel) -> Panel:
        for row in table.rows:
            row["per_million"] = charts.course(row["per_million"])
        return table

    def best(title: str, sign: int) -> Panel:
        rows = card.with_examples(card.findings.trending(ROWS, sign).with_columns(group="peak"))
        rates = courses.select("phrase", per_million="rates")
        rows = rows.join(rates, "phrase", maintain_order="left")
        figures = "per_million", "peak", "count", "score"
        return drawn(card.table(title, f"{note} The example is from its peak.", rows, *figures))

    panels = [best("Rising", 1), best("Falling", -1)]
    if card.given["phrase"]:
        rows = card.findings.asked_for().rename({"rates": "per_million"})
        asked = rows.select("phrase", "per_million", "peak", "count").to_dicts()
        panels.insert(0, drawn(Panel("Asked for", note, rows=asked, width="full")))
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
