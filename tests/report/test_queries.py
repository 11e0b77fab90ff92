import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

from charlm.phrases.findings.top import top
from charlm.report import queries

ROW = st.tuples(st.sampled_from("ab"), st.none() | st.integers(-5, 9), st.booleans())
SCHEMA = {"group": pl.String, "value": pl.Int64, "wanted": pl.Boolean}


@given(st.lists(st.lists(ROW, max_size=8), min_size=1, max_size=5), st.booleans())
def test_top_agrees_with_sorting_everything(files, grouped):
    frames = [pl.LazyFrame(rows, SCHEMA, orient="row") for rows in files]
    best = top(frames, pl.col("value"), 3, pl.col("wanted"), ["group"] * grouped)
    wanted = {row for rows in files for row in rows if row[2] and row[1] is not None}
    for groups in ("a", "b") if grouped else ("ab",):
        expected = sorted((value for group, value, _ in wanted if group in groups), reverse=True)
        assert [value for group, value, _ in best.rows() if group in groups] == expected[:3]


def test_zipf_gives_few_points_of_the_whole_curve():
    counts = np.random.default_rng(0).zipf(1.5, 50_000)
    ranks, found = queries.zipf(pl.LazyFrame({"count": counts}))
    assert (ranks[0], ranks[-1]) == (1, 50_000)
    assert len(ranks) <= queries.ZIPF_POINTS
    assert found.tolist() == np.sort(counts)[::-1][ranks - 1].tolist()


def test_a_histogram_agrees_with_numpy_and_skips_what_is_not_finite():
    values = np.random.default_rng(0).normal(size=1000)
    rows = pl.LazyFrame({"x": [*values, None, np.inf]})
    histogram = queries.histogram(rows, pl.col("x"), pl.col("x") > 0)
    for positive, counts in histogram.counts.items():
        expected, _ = np.histogram(values[(values > 0) == positive], histogram.edges)
        assert counts.tolist() == expected.tolist()
    assert sum(histogram.counts.values()).sum() == 1000
    assert queries.histogram(rows.tail(2), pl.col("x"), pl.lit("")) is None
