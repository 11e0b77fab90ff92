import re

import pytest
from rapidfuzz.distance import Levenshtein

from charlm.errors import InputError
from charlm.names.generate import rounds as generation
from charlm.names.options import DrawOptions
from charlm.runtime.workers import Workers
from tests.names.honesty import assert_draws_match_scores


def lowered(rows):
    return [name.lower() for name in rows["name"]]


def draw(model, cores=2, **options):
    return model.draw(DrawOptions.parse(seed=1, **options), {}, Workers(10**10, cores))


def test_frequencies_match_the_scores(model):
    assert_draws_match_scores(model, 120_000)


def test_names_are_new_different_and_the_same_on_any_number_of_threads(model, known):
    rows, metrics = draw(model, count=25_000)
    assert len({name.casefold() for name in rows["name"]}) == 25_000
    assert not known & set(lowered(rows))
    assert all(name == " ".join(name.split()) for name in rows["name"])
    assert rows["length"].to_list() == [len(name) for name in rows["name"]]
    assert metrics["shortfall"] == 0
    assert rows.equals(draw(model, cores=1, count=25_000)[0])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"starts_with": "Qu", "ends_with": "dorf"}, "qu.*dorf"),
        ({"starts_with": "BAD ", "ends_with": " am See"}, "bad .*am see"),
        ({"ends_with": "xq"}, ".*xq"),
        ({"min_length": 24}, ".{24,}"),
        ({"max_length": 3}, ".{3}"),
        ({"min_length": 7, "max_length": 7, "ends_with": "au"}, ".{5}au"),
        ({"pattern": "^[A-K].*(itz|ow)$"}, "[a-k].*(itz|ow)"),
        ({"temperature": 0.1}, ".+"),
    ],
)
def test_constraints_are_met_and_scores_stay_the_models_own(model, known, options, expected):
    rows = model.generate(60, seed=1, **options)
    assert len(set(lowered(rows)) - known) == 60
    assert all(re.fullmatch(expected, name) for name in lowered(rows))
    scores = model.score(rows["name"])["log10_prob"].to_list()
    assert rows["log10_prob"].to_list() == pytest.approx(scores, abs=1e-3)


def test_a_prefix_and_a_suffix_may_overlap(model):
    rows = model.generate(5, starts_with="zor", ends_with="org", max_length=4, seed=1)
    assert rows["name"].to_list() == ["Zorg"]


def test_min_distance(model, known):
    rows = model.generate(50, min_distance=3, seed=1)
    nearest = [min(Levenshtein.distance(name, other) for other in known) for name in lowered(rows)]
    assert (len(nearest), min(nearest)) == (50, 3)


def test_excluded_names_stay_out_in_any_case(model):
    first = model.generate(200, seed=1)
    second = model.generate(200, seed=1, exclude=first["name"].str.to_uppercase())
    assert second.height == 200
    assert not set(lowered(first)) & set(lowered(second))


@pytest.mark.parametrize("temperature", [0, 0.0001])
def test_greedy_takes_the_likeliest_character_each_time(model, style, temperature):
    state, expected = style.predictor.start(1), ""
    while (best := style.predictor.distribution(state).argmax(axis=1))[0] >= 4:
        expected += style.alphabet.characters[best[0] - 4]
        state = style.predictor.advance(state, best)
    assert lowered(model.generate(3, temperature=temperature, unfiltered=True)) == [expected] * 3


@pytest.mark.parametrize(
    ("options", "constraints"),
    [
        ({"count": 5000, "max_length": 2}, {"max_length"}),
        ({"pattern": "^§"}, {"pattern"}),
        ({"pattern": "^§", "unfiltered": True}, {"pattern"}),
        ({"pattern": "^§", "ends_with": "berg"}, {"pattern"}),
        ({"min_distance": 40}, {"min_distance"}),
        ({"temperature": 0}, {"known", "duplicate"}),
    ],
)
def test_a_shortfall_names_its_cause(model, monkeypatch, options, constraints):
    monkeypatch.setattr(generation, "PATIENCE", 20_000)
    rows, metrics = draw(model, **options)
    assert metrics["shortfall"] == options.get("count", 100) - rows.height > 0
    assert metrics["shortfall_constraint"] in constraints
    assert rows.columns == ["name", "length", "log10_prob"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"starts_with": "ø"}, "--starts-with: .* 'ø'"),
        ({"ends_with": "Ж"}, "--ends-with: .* 'ж'"),
        ({"temperature": -1}, "--temperature"),
        ({"temperature": float("nan")}, "--temperature"),
        ({"pattern": "("}, "--pattern: .* unclosed group"),
        ({"min_length": 9, "max_length": 8}, "--min-length is above"),
        ({"min_length": 99}, "Raise --max-length"),
        ({"never_repeat": True}, "needs a dataset"),
    ],
)
def test_impossible_options_are_refused(model, options, message):
    with pytest.raises(InputError, match=message):
        model.generate(**options)


def test_scores_keep_their_rows(model):
    scores = model.score(["Neustadt", "Tromsø", "NEUSTADT", "", "Xqzzy"])
    usual, foreign, shouted, empty, odd = scores["nats_per_char"]
    assert (foreign, empty) == (None, None)
    assert usual == pytest.approx(shouted)
    assert usual < 2 < odd
    assert model.score([]).is_empty()
