"""A run's findings: its best phrases, best first, for each order and group."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl
import polars.selectors as cs

from charlm.phrases.findings.top import scans, top
from charlm.phrases.matching.phrases import patterns_of, spelt
from charlm.phrases.stopwords import StopWords
from charlm.store.draft import Draft
from charlm.store.manifest import Json
from charlm.store.run import Run
from charlm.text.tokenizers import WORDLIKE, Tokenizer
from charlm.tokens.stored import tokenizer_of

WORDS = cs.matches(r"^w\d+$")
HABIT_DOCUMENTS = 3
"""Where a group has so many documents, a key phrase must occur in as many."""
SUMMARY_ROWS = 12
SUMMARY_ROWS_OF_GROUPS = 48


@dataclass(frozen=True)
class Findings:
    tables: Run | Draft
    kind: str
    parameters: dict[str, Json]
    tokenizer: Tokenizer

    @classmethod
    def of(cls, run: Run) -> Findings:
        return cls(run, run.manifest.kind, run.manifest.parameters, tokenizer_of(run))

    def preview(self, groups: int = 0) -> list[dict[str, Json]]:
        count = max(1, min(SUMMARY_ROWS, SUMMARY_ROWS_OF_GROUPS // max(1, groups)))
        return self.for_people(count).head(SUMMARY_ROWS_OF_GROUPS).to_dicts()

    def for_people(self, count: int) -> pl.DataFrame:
        if self.kind == "counts":
            orders = range(1, self.parameters["order"] + 1)
            parts = (self.ngrams(n, count).select(pl.lit(n).alias("order"), ~WORDS) for n in orders)
            return pl.concat(parts)
        if self.kind == "trends":
            rising, falling = (self.trending(count, sign) for sign in (1, -1))
            return self.with_those_asked_for(pl.concat([rising, falling]))
        return (self.key(count) if self.kind == "keyness" else self.pairs(count)).drop(WORDS)

    def ngrams(self, order: int, count: int) -> pl.DataFrame:
        return self._best(f"ngrams_{order}", pl.col("count"), count)

    def pairs(self, count: int, measure: str = "log_likelihood") -> pl.DataFrame:
        rows = self._best("collocations", pl.col(measure), count, pl.col("pmi") > 0)
        if not (self.parameters.get("word") or (self.parameters.get("window") or 1) > 1):
            return rows
        return rows.with_columns(phrase=pl.concat_str(WORDS, separator=" … "))

    def key(self, count: int, sign: int = 1) -> pl.DataFrame:
        """More frequent than elsewhere or, with a `sign` of -1, less."""
        wanted, rows = pl.col("log_ratio") * sign > 0, pl.concat(self._scans("keyness"))
        if sign > 0 and "documents" in rows.collect_schema():
            group = pl.col("group") if self.parameters["by"] else pl.repeat("", pl.len())
            most = rows.group_by(group.alias("of")).agg(pl.max("documents")).collect()
            needed = group.replace_strict(
                most["of"], most["documents"].clip(0, HABIT_DOCUMENTS), default=0
            )
            wanted &= pl.col("documents") >= needed
        return self._best("keyness", pl.col("log_likelihood"), count, wanted)

    def trending(self, count: int, sign: int) -> pl.DataFrame:
        return self._best("trends", pl.col("score") * sign, count, pl.col("score") * sign > 0)

    @cached_property
    def courses(self) -> pl.DataFrame:
        """For each `phrase` of `series`: its `count` and `peak`, and its `groups` and `rates`."""
        rate, group = pl.col("per_million"), pl.col("group")
        series = pl.concat(self._scans("series")).group_by(WORDS, maintain_order=True)
        peak = pl.when(rate.max() > 0).then(group.get(rate.arg_max()))
        courses = series.agg(pl.sum("count"), peak=peak, groups=group, rates=rate)
        return courses.select(self._phrase, ~WORDS).collect()

    def asked_for(self) -> pl.DataFrame:
        """The `courses` of each `--phrase`."""
        patterns = patterns_of(self.parameters["phrase"], self.tokenizer)
        phrases = dict.fromkeys(self.tokenizer.separator.join(spelt(own)) for own in patterns)
        asked = pl.DataFrame({"phrase": list(phrases)}, {"phrase": pl.String})
        return asked.join(self.courses, "phrase", maintain_order="left")

    def with_those_asked_for(self, trends: pl.DataFrame) -> pl.DataFrame:
        """Each `--phrase` comes last. It has a `score` only if the table `trends` has it."""
        trends = trends.drop(WORDS)
        if not self.parameters["phrase"]:
            return trends
        asked = self.asked_for().join(trends, "phrase", "anti", maintain_order="left")
        tested = pl.concat(self._scans("trends")).select(self._phrase, "documents", "score")
        tested = tested.filter(pl.col("phrase").is_in(asked["phrase"].implode()))
        asked = asked.join(tested.collect(), "phrase", "left", maintain_order="left")
        return pl.concat([trends, asked.select(trends.columns)])

    @property
    def _phrase(self) -> pl.Expr:
        separator = self.tokenizer.separator
        return pl.concat_str(WORDS, separator=separator, ignore_nulls=True).alias("phrase")

    def _scans(self, table: str) -> list[pl.LazyFrame]:
        return scans(self.tables.files(table))

    @cached_property
    def _stop_words(self) -> StopWords:
        return StopWords.stored(self.tables.path)

    def _best(self, table: str, by: pl.Expr, count: int, *where: pl.Expr) -> pl.DataFrame:
        files = self._scans(table)
        words = [pl.col(name) for name in cs.expand_selector(files[0], WORDS)]
        # A word whose company was asked for may be a stop word itself.
        edges = [words[-1]] if self.parameters.get("word") else [words[0], words[-1]]
        wanted = pl.all_horizontal(
            *(word.str.contains(WORDLIKE) for word in words),
            *(~self._stop_words.among(word) for word in edges),
            *where,
        )
        keys = ["group"] if "group" in files[0].collect_schema() else []
        keys += ["w1"] if self.parameters.get("word") else []
        rows = top(files, by, count, wanted, keys)
        rows = rows.sort(keys, maintain_order=True) if keys else rows
        return rows.select(cs.matches("^group$"), self._phrase, pl.exclude("group"))
