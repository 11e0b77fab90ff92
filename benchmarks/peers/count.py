"""Tokens and sorted n-gram counts by hand: count.py polars|duckdb TEXT FOLDER"""

import sys
from pathlib import Path

PATTERN = r"\b[a-z0-9]+\b|[.]"
ORDERS = range(1, 6)


def polars(text, folder):
    import polars as pl

    segments = pl.scan_lines(text).select(
        t=pl.col("line").str.to_lowercase().str.extract_all(PATTERN)
    )
    segments = segments.with_row_index("s").collect()
    segments.write_parquet(folder / "segments.parquet")
    tokens = segments.explode("t").lazy()
    for order in ORDERS:
        words = {f"w{at}": pl.col("t").shift(1 - at) for at in range(1, order + 1)}
        windows = tokens.select(**words, whole=pl.col("s").shift(1 - order) == pl.col("s"))
        counts = windows.filter("whole").group_by(*words).agg(count=pl.len().cast(pl.Int64))
        counts.sort(*words).sink_parquet(folder / f"ngrams_{order}.parquet")


def duckdb(text, folder):
    import duckdb

    sql = duckdb.connect().execute
    plain = "auto_detect=false, strict_mode=false, header=false, sep=chr(1), quote='', escape=''"
    lines = f"read_csv('{text}', columns={{'l': 'text'}}, {plain})"
    sql(f"create table segments as select regexp_extract_all(lower(l), '{PATTERN}') t from {lines}")
    sql(f"copy segments to '{folder}/segments.parquet' (compression zstd)")
    for order in ORDERS:
        words = ", ".join(f"t[p + {at}] w{at}" for at in range(1, order + 1))
        windows = f"select t, unnest(range(len(t) - {order - 1})) p from segments"
        counts = f"select {words}, count(*) count from ({windows}) group by all order by all"
        sql(f"copy ({counts}) to '{folder}/ngrams_{order}.parquet' (compression zstd)")


if __name__ == "__main__":
    engine, text, folder = sys.argv[1:]
    Path(folder).mkdir(parents=True, exist_ok=True)
    {"polars": polars, "duckdb": duckdb}[engine](text, Path(folder))
