"""Pairs that share 13 words, by a join on hashes in Polars: overlap.py FOLDER QUESTIONS PARQUET"""

import sys
from itertools import islice
from pathlib import Path

import polars as pl

ORDER = 13


def windows(rows):
    words = pl.col("text").str.to_lowercase().str.extract_all(r"\w+")
    hashed = (
        rows.lazy().select("id", word=words).explode("word").select("id", pl.col("word").hash())
    )
    window = sum(pl.col("word").shift(-n) * pl.lit(2 * n + 1, pl.UInt64) for n in range(ORDER))
    is_whole = pl.col("id") == pl.col("id").shift(1 - ORDER)
    return hashed.select("id", window=window, is_whole=is_whole).filter("is_whole").drop("is_whole")


if __name__ == "__main__":
    folder, questions, out = sys.argv[1:]
    known = windows(pl.read_ndjson(questions)).collect()
    found = []
    for file in sorted(Path(folder).iterdir()):
        with file.open("rb") as lines:
            while batch := b"".join(islice(lines, 20_000)):
                pairs = windows(pl.read_ndjson(batch)).join(known.lazy(), "window")
                found.append(pairs.select("id", "id_right").unique().collect())
    pl.concat(found).write_parquet(out)
