"""Raw text to published tokens and counts of orders 1 to 5, beside Polars and DuckDB by hand."""

import polars as pl

from benchmarks import inputs
from benchmarks.harness import OUT, clear, flow, measure, peer, row, side_by_side, table, times


def counting(text, *options):
    return flow("ngram_counts", "--corpus", text, "--tokenizer", "ascii", *options)


def main():
    table("Counting", "Text", "Tokens", "charlm", "Polars", "DuckDB", "Against the faster", "Rerun")
    for text in (
        inputs.brown(),
        inputs.manuals(),
        inputs.handbook(),
        inputs.german(),
        inputs.other(),
        inputs.rust(),
        inputs.english(),
    ):
        by_hand = [peer("count", engine, text, OUT / engine) for engine in ("duckdb", "polars")]
        duckdb, polars, ours = side_by_side(*by_hand, counting(text), before=clear)
        (rerun,) = side_by_side(counting(text))
        best = min(polars, duckdb, key=lambda timing: timing.seconds)
        tokens = f"{ours.manifest['metrics']['tokens']:,}"
        row(text.stem, tokens, ours, polars, duckdb, times(best, ours), f"{rerun.seconds:.2f} s")

    measure(by_hand[1])
    for order in range(1, 6):
        ours = pl.read_parquet(OUT / f"counts/english/current/ngrams_{order}/*.parquet")
        assert ours.equals(pl.read_parquet(OUT / f"polars/ngrams_{order}.parquet"))
