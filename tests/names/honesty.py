import numpy as np
import polars as pl
import pytest


def assert_draws_match_scores(model, count):
    """Frequencies at temperature 1 are those that `log10_prob` promises."""
    drawn = model.generate(count, temperature=1, unfiltered=True, max_length=100, seed=5)
    assert drawn.height == count
    names = drawn.group_by("name", maintain_order=True).agg(pl.len(), pl.col("log10_prob").first())
    scores = model.score(names["name"].head(3000))["log10_prob"].to_numpy()
    # Scoring tidies a name, which changes one that ends in a space.
    same = ~names["name"].head(3000).str.contains("^ | $|  ").to_numpy()
    assert names["log10_prob"][:3000].to_numpy()[same] == pytest.approx(scores[same], abs=1e-3)

    # Chosen without looking at the draws, so that luck cannot bias the comparison.
    likely = model.generate(3000, temperature=0.6, unfiltered=True, seed=6).unique("name")
    likely = likely.with_columns(expected=count * 10 ** pl.col("log10_prob"))
    both = likely.filter(pl.col("expected") > 5).join(names, on="name", how="left").fill_null(0)
    errors = ((both["len"] - both["expected"]) / both["expected"].sqrt()).to_numpy()
    assert len(errors) > 30
    assert np.abs(errors).max() < 5
    assert abs(errors.mean()) < 4 / np.sqrt(len(errors))
    assert 0.6 < errors.var() < 1.5
