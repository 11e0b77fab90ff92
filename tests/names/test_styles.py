"""Short lists, groups, frequencies and blends."""

import os
import random
import re
import zlib
from pathlib import Path

import numpy as np
import pytest

import charlm
from charlm.errors import InputError
from charlm.names.base.data import base_names
from charlm.names.lists.cities import city_names
from charlm.names.models.framework import keras
from tests.names.honesty import assert_draws_match_scores
from tests.support import FIXTURES, build_flow, write_lines

LISTS = Path(os.environ.get("CHARLM_MIRROR", ""), "names").absolute()
VILLAGES = FIXTURES / "format-2/name_model/villages"


def made_up(starts, ends):
    rng = random.Random(0)
    return sorted({rng.choice(starts) + rng.choice("aeiou") + rng.choice(ends) for _ in range(60)})


ELVES = made_up(["L", "Th", "S", "Gal", "El", "Mir", "N"], ["riel", "ndil", "wen", "thiel"])
ORCS = made_up(["Gr", "Kr", "Z", "Sn", "Ugl", "Br", "Th"], ["gash", "rk", "zog", "ndur"])


def share_ending_as_elves(names):
    return names.str.contains("(el|il|en)$").mean()


@pytest.fixture(scope="module")
def factions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("factions")
    rows = [f"{name},Elves" for name in ELVES] + [f"{name}, orcs " for name in ORCS]
    rows += ["Gorbag,ORCS", "Tom,", "Smaug,dragons"]
    table = write_lines(folder / "folk.csv", ["name,Faction", *rows])
    return build_flow("train_names", names=table, by="faction", out=folder / "out")


def test_a_list_of_fifty_starts_from_the_base():
    if not LISTS.exists():
        pytest.skip("needs the folder names in CHARLM_MIRROR")
    known, unseen = (
        (LISTS / f"germany.{part}.txt").read_text("utf-8") for part in ("short", "test")
    )
    model = charlm.fit_names(known.splitlines())
    scores = model.score(unseen.splitlines()).drop_nulls()
    assert -scores["log10_prob"].sum() * np.log(10) / (scores["length"] + 1).sum() < 2.29

    def openings(names):
        return {re.match("[^aeiouyäöü]*", name)[0] for name in names}

    names = model.generate(1000, seed=0)["name"]
    assert openings(names) <= openings(known.splitlines()) | {""}


def test_the_base_saw_no_test_name_and_no_german_or_us_place():
    names = set(base_names()["name"])
    assert len(names) > 100_000
    assert not any(zlib.crc32(name.encode()) % 10 == 0 for name in names)
    assert not names & {name.lower() for code in ("DE", "US") for name in city_names(code)}


def test_each_group_gets_its_count_of_new_names_in_its_style(factions, build):
    run = build("generate_names", model=factions.path, by="faction", count=60, seed=0)
    names = run.read("names")
    assert names["group"].to_list() == ["Elves"] * 60 + ["orcs"] * 60
    assert len(set(names["name"]) - {*ELVES, *ORCS}) == 120
    assert share_ending_as_elves(names["name"][:60]) > 0.8
    assert share_ending_as_elves(names["name"][60:]) < 0.1
    assert {row["group"] for row in run.manifest.preview} == {"Elves", "orcs"}
    assert charlm.load_name_model(factions.path).generate(60, seed=0).equals(names)
    page = (build("report").path / "index.html").read_text("utf-8")
    assert "Elves" in page and names["name"][60] in page


def test_names_without_a_group_to_learn_are_rejected(factions):
    rejected = charlm.scan("name_sequences", "folk", "rejected", out=factions.path.parents[3])
    assert rejected.collect().select("name", "reason").rows() == [
        ("Tom", "has no group"),
        ("Smaug", "is alone in its group"),
    ]
    assert factions.manifest.metrics["groups"] == 2


def test_a_name_is_scored_in_its_group_or_in_its_best(factions, build, tmp_path):
    rows = ["name,side", "Suriel,orcs", "Suriel,elves", "Snurk,orcs", "Snurk,imps", "Ω,orcs"]
    options = {"model": factions.path, "names": write_lines(tmp_path / "mine.csv", rows)}
    own, best = (build("score_names", **options, by=by).read("scores") for by in ("side", None))
    assert best["group"].to_list() == ["Elves", "Elves", "orcs", "orcs", None]
    assert own["log10_prob"][0] < own["log10_prob"][1] == pytest.approx(best["log10_prob"][0])
    assert own["log10_prob"].is_null().to_list() == [False, False, False, True, True]
    with pytest.raises(InputError, match="trained with --by"):
        build("score_names", **options | {"model": VILLAGES}, by="side")


def test_the_keras_model_has_ids_for_each_group(factions):
    network = keras.saving.load_model(factions.path / "model.keras", safe_mode=True)
    letters = sorted(set("".join(factions.read("known")["name"]).lower()))
    orcs = charlm.load_name_model(factions.path).styles["orcs"]
    first = keras.ops.softmax(network(np.array([[1 + len(letters) + 4]]))).numpy()[0, 0]
    first = first[[0, 1, 2, 3, *(4 + letters.index(own) for own in orcs.alphabet.characters)]]
    lstm = orcs.predictor.lstm
    assert lstm.distribution(lstm.start(1))[0] == pytest.approx(first / first.sum(), rel=1e-3)


def test_each_file_can_be_a_group(build, tmp_path):
    files = [write_lines(tmp_path / name, own) for name, own in (("e.txt", ELVES), ("o.txt", ORCS))]
    names = build("name_sequences", names=files, by="source").read("names")
    assert names["group"].value_counts(sort=True).rows() == sorted(
        [("e.txt", len(ELVES)), ("o.txt", len(ORCS))], key=lambda row: -row[1]
    )
    assert names.filter(split="validation")["group"].n_unique() == 2
    with pytest.raises(InputError, match="--by needs --architecture lstm"):
        build("name_sequences", names=files, by="source", architecture="window")


def test_common_names_weigh_more():
    model = charlm.fit_names(ELVES + ORCS, frequency=[5000] * len(ELVES) + [5] * len(ORCS))
    assert share_ending_as_elves(model.generate(500, unfiltered=True, seed=0)["name"]) > 0.75


def test_each_doubling_of_a_frequency_adds_one(build, tmp_path):
    rows = ["Ada,F,5", "Bea,F,10", "Cy,M,", 'Di,F,"1,280"', "Bea,M,10", "Ed,M,0"]
    names = build(
        "name_sequences", names=write_lines(tmp_path / "a.csv", rows), column="1", frequency="3"
    )
    assert names.read("names")["weight"].to_list() == [1, 3, 1, 9, 1]


@pytest.mark.parametrize("cell", ["many", "-1", "inf", "1.250", "1,5"])
def test_an_unclear_frequency_is_named(build, tmp_path, cell):
    table = write_lines(tmp_path / "a.csv", ["name;n", "Ada;980", f"Bea;{cell}"])
    with pytest.raises(InputError, match=f"a.csv, row 3: '{cell}'"):
        build("name_sequences", names=table, frequency="n")


def test_a_blend_mixes_each_character_by_the_weights(model, trained):
    villages = charlm.load_name_model(VILLAGES)
    blend = charlm.load_name_model([trained.path, VILLAGES], weight=[3, 1])

    def first_letters(of):
        (style,) = of.styles.values()
        chances = style.predictor.distribution(style.predictor.start(1))[0, 4:]
        return dict(zip(style.alphabet.characters, chances, strict=True))

    german, english = first_letters(model), first_letters(villages)
    assert first_letters(blend) == pytest.approx(
        {c: 0.75 * german.get(c, 0) + 0.25 * english.get(c, 0) for c in german | english}, rel=1e-4
    )
    assert_draws_match_scores(blend, 120_000)


def test_a_blend_through_the_flow(trained, known, factions, build):
    models = [trained.path, VILLAGES]
    even, uneven = (build("generate_names", model=models, weight=w, seed=0) for w in ([], [1, 9]))
    names = even.read("names")["name"]
    assert names.n_unique() == 100 and not known & set(names.str.to_lowercase())
    assert not uneven.read("names")["name"].equals(names)
    for options, message in [
        ({"model": models, "weight": [1]}, "one --weight for each of the 2"),
        ({"model": VILLAGES, "weight": [1]}, "--model at least twice"),
        ({"model": [VILLAGES, factions.path]}, "cannot be blended"),
        ({"model": VILLAGES, "by": "kind"}, "trained with --by"),
    ]:
        with pytest.raises(InputError, match=message):
            build("generate_names", **options)
