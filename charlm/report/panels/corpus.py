"""The panels of a corpus: its tokens, counts, collocations and keyness."""

import polars as pl
import polars.selectors as cs

from charlm.report import charts, queries
from charlm.report.panel import Panel
from charlm.report.panels.dropped import dropped
from charlm.store.run import Run
from charlm.text.tokenizers import wordlike
from charlm.tokens.stored import tokenizer_of

ROWS = 10
GROUPS = 24
GROUPED_ORDERS = 3
COUNT, EVIDENCE = pl.col("count"), pl.col("log_likelihood")
WORDS = cs.matches(r"^(w\d+|token)$")
WORDLIKE = pl.all_horizontal(WORDS.map_batches(wordlike, pl.Boolean, is_elementwise=True))


def tokens(run: Run) -> list[Panel]:
    curve = charts.zipf(*queries.zipf(run.scan("vocabulary")))
    words = _top(run, "vocabulary", COUNT).select(word="phrase", count=COUNT)
    return [
        Panel("Zipf plot", "Natural text runs close to a straight line.", curve),
        Panel("Commonest words", rows=words.to_dicts(), bar="count", width="narrow"),
        dropped(run),
    ]


def counts(run: Run) -> list[Panel]:
    orders = range(1, run.manifest.parameters["order"] + 1)
    if run.manifest.parameters["by"]:
        return [_counts_by_group(run, orders[:GROUPED_ORDERS])]
    # Single words stand beside the Zipf plot.
    return [_phrases(run, order) for order in orders[1:] or orders]


def collocations(run: Run) -> list[Panel]:
    measures = [
        ("Best attested", "Frequent, and far more so than by chance.", "log_likelihood"),
        ("Most exclusive", "Seldom found apart: names and fixed phrases.", "log_dice"),
    ]
    panels = []
    for title, note, measure in measures:
        pairs = _top(run, "collocations", pl.col(measure), pl.col("pmi") > 0)
        rows = pairs.select("phrase", "count", "pmi", measure).to_dicts()
        panels.append(Panel(title, note if rows else "No pair qualifies.", rows=rows, bar=measure))
    return panels


def keyness(run: Run) -> list[Panel]:
    ratio = pl.col("log_ratio")
    if run.manifest.parameters["by"]:
        groups = queries.leading_groups(run.scan("keyness").filter(ratio > 0), EVIDENCE.max())
        found = {"key phrases": _by_group(run, "keyness", EVIDENCE, groups, ROWS, ratio > 0)}
        return [_group_panel("What sets each group apart", groups, found, "most distinct")]
    panels = []
    for title, where in (("More frequent", ratio > 0), ("Less frequent", ratio < 0)):
        key = _top(run, "keyness", EVIDENCE, where)
        rows = key.select("phrase", "count", "reference_count", "log_ratio", EVIDENCE).to_dicts()
        note = "" if rows else "None."
        panels.append(
            Panel(f"{title} than in the reference", note, rows=rows, bar="log_likelihood")
        )
    return panels


def _phrases(run: Run, order: int) -> Panel:
    table = f"ngrams_{order}"
    rows = _top(run, table, COUNT).select("phrase", "count").to_dicts()
    note = f"{run.manifest.tables[table]['rows']:,} different"
    return Panel(f"{order}-grams", note, rows=rows, bar="count", width="narrow")


def _counts_by_group(run: Run, orders: range) -> Panel:
    groups = queries.leading_groups(run.scan("ngrams_1"), COUNT.sum())
    found = {f"{n}-grams": _by_group(run, f"ngrams_{n}", COUNT, groups, ROWS // 2) for n in orders}
    return _group_panel("The commonest in each group", groups, found, "largest")


def _top(run: Run, table: str, by: pl.Expr, *where: pl.Expr) -> pl.DataFrame:
    wanted = pl.all_horizontal(WORDLIKE, *where)
    return queries.top(queries.parts(run, table), by, ROWS, wanted).with_columns(_phrase(run))


def _by_group(
    run: Run, table: str, by: pl.Expr, groups: pl.Series, count: int, *where: pl.Expr
) -> dict[str | None, list[str]]:
    groups = groups.head(GROUPS)
    among = pl.col("group").is_in(groups.implode(), nulls_equal=True)
    wanted = pl.all_horizontal(among, WORDLIKE, *where)
    best = queries.top(queries.parts(run, table), by, count, wanted, len(groups))
    return dict(best.group_by("group").agg(_phrase(run)).rows())


def _group_panel(
    title: str, groups: pl.Series, columns: dict[str, dict[str | None, list[str]]], chosen: str
) -> Panel:
    rows = [
        {"group": group or "(no value)"} | {c: found.get(group, []) for c, found in columns.items()}
        for group in groups.head(GROUPS).sort()
    ]
    note = f"The {GROUPS} {chosen} of {len(groups):,} groups." if len(groups) > GROUPS else ""
    return Panel(title, note if rows else "No phrase qualifies.", rows=rows, width="full")


def _phrase(run: Run) -> pl.Expr:
    return pl.concat_str(WORDS, separator=tokenizer_of(run).separator).alias("phrase")
