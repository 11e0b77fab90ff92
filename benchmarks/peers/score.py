"""A scores table from KenLM's Python module: score.py BINARY TEXT PARQUET"""

import re
import sys
from pathlib import Path

import kenlm
import polars as pl

if __name__ == "__main__":
    score, split = kenlm.Model(sys.argv[1]).score, re.compile(r"\b[a-z0-9]+\b|[.]").findall
    with Path(sys.argv[2]).open(encoding="utf-8") as lines:
        tokenized = enumerate(map(split, map(str.lower, lines)), start=1)
        rows = [(row, len(words) + 1, score(" ".join(words))) for row, words in tokenized if words]
    table = pl.DataFrame(rows, ["row", "tokens", "log10_prob"], orient="row")
    perplexity = 10 ** -(pl.col("log10_prob") / pl.col("tokens"))
    table.with_columns(perplexity=perplexity).write_parquet(sys.argv[3])
