from collections import Counter

import numpy as np
import pytest

import charlm
from charlm.names.models.framework import keras
from tests.names.honesty import assert_draws_match_scores
from tests.support import build_flow


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    out = tmp_path_factory.mktemp("window")
    return build_flow("train_names", out=out, architecture="window", window=3, epochs=20)


@pytest.fixture(scope="module")
def window(run):
    return charlm.load_name_model(run.path)


def test_a_score_by_hand(run, window):
    names = [
        name.lower() + "$" for name, count, _ in run.read("known").rows() for _ in range(count)
    ]
    letters = sorted(set("".join(names)) - {"$"})
    expected = (sum(name[0] == "b" for name in names) + 1) / (len(names) + len(letters))
    for at, (before, after) in enumerate(["be", "er"]):
        following = [name[at + 1] for name in names if name[at] == before]
        expected *= (following.count(after) + 1) / (len(following) + len(letters) + 1)
    network = keras.saving.load_model(run.path / "model.keras", safe_mode=True)
    b, e, r, g = (4 + letters.index(letter) for letter in "berg")
    predicted = network([np.array([[b, e, r], [e, r, g]]), np.array([3, 4])]).numpy()
    expected *= predicted[0, g] * predicted[1, 2]
    assert window.score(["Berg"])["log10_prob"].item() == pytest.approx(
        np.log10(expected), abs=5e-3
    )


def test_it_learns(run):
    losses = run.read("history")["validation_loss"]
    assert losses[-1] < losses[0] - 0.3


def test_frequencies_match_the_scores(window):
    assert_draws_match_scores(window, 80_000)


def test_openings_follow_the_list_at_any_temperature(run, window):
    known = [name.lower() for name in run.read("known")["name"]]
    drawn = [
        n.lower() for n in window.generate(5000, temperature=0, unfiltered=True, seed=1)["name"]
    ]
    for at in (0, 1):
        assert {name[at : at + 2] for name in drawn} <= {name[at : at + 2] for name in known}
    share = Counter(name[0] for name in known)["b"] / len(known)
    assert Counter(name[0] for name in drawn)["b"] / 5000 == pytest.approx(share, abs=0.02)


def test_it_generates_through_the_flow_with_constraints(run, build):
    options = {"starts_with": "Qx", "ends_with": "burg", "count": 30, "seed": 1}
    names = build("generate_names", model=run.path, **options).read("names")["name"]
    assert names.unique().str.contains("(?i)^qx.*burg$").sum() == 30
