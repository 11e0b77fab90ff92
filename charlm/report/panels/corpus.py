"""The panels of a corpus's tokens."""

import polars as pl

from charlm.phrases.findings.top import top
from charlm.report import charts, queries
from charlm.report.panel import Panel
from charlm.report.panels.dropped import dropped
from charlm.store.run import Run
from charlm.text.tokenizers import WORDLIKE

ROWS = 10


def tokens(run: Run) -> list[Panel]:
    curve = charts.zipf(*queries.zipf(run.scan("vocabulary")))
    is_word = pl.col("token").str.contains(WORDLIKE)
    words = top(queries.parts(run, "vocabulary"), pl.col("count"), ROWS, is_word)
    rows = words.rename({"token": "word"}).to_dicts()
    return [
        Panel("Zipf plot", "Natural text runs close to a straight line.", curve),
        Panel("Commonest words", rows=rows, bar="count", width="narrow"),
        dropped(run),
    ]
