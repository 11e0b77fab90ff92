"""A run's best phrases as tables, each with a sentence of the corpus."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from charlm.phrases.collocations import CollocationOptions
from charlm.phrases.findings.examples import sentences
from charlm.phrases.findings.rows import WORDS, Findings
from charlm.phrases.grouping.groups import Groups, column_and_period, in_their_order
from charlm.phrases.matching.phrases import Pattern
from charlm.phrases.options import GroupOptions
from charlm.report.panel import Panel, marking
from charlm.runtime.workers import Workers
from charlm.store.manifest import Json
from charlm.store.run import Run
from charlm.tokens.stored import Tokens

GROUPS = 24


@dataclass(frozen=True)
class PhraseCard:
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
        of_all = f"of {len(groups):,} groups"
        if is_numeric or column_and_period(self.given["by"])[1]:
            steps = np.linspace(0, len(groups) - 1, GROUPS).round().astype(int)
            return groups.gather(steps), f"{GROUPS} {of_all}, from the first to the last."
        strongest = rows.group_by("group").agg(pl.max(rank))
        leading = strongest.sort(rank, "group", descending=[True, False])["group"].head(GROUPS)
        return leading.sort(), f"The {GROUPS} leading ones {of_all}."
