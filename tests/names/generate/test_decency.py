import re

import polars as pl
import pytest

from charlm.errors import InputError
from charlm.names.generate.habits import Habits
from charlm.names.generate.rude import RudeWords

PLAIN = ["the quick brown fox jumps over a lazy dog", "ü-ś", "хуйпиздаб", "他妈的小"]
TOWNS = ["market drayton", "stoke upon trent", "brighton and hove", "baden-baden", "schifffahrt"]


def passes(check, name, *arguments):
    return check(pl.Series([name]), *arguments).item()


@pytest.mark.parametrize(
    "name",
    [
        "cuntley",
        "niggard",
        "pikafuck",
        "fückel",
        "ass",
        "old tit",
        "big-ass",
        "arschen",
        "merdez",
        "пиздак",
        "小他妈的",
    ],
)
def test_rude_words_are_found_inside_names_and_in_many_languages(name):
    assert not passes(RudeWords(pl.Series(PLAIN)).absent_from, name)


@pytest.mark.parametrize(
    "name", ["titan", "cassia", "conrad", "ramona", "montauk", "misty", "amber", "小小"]
)
def test_short_words_are_not_found_inside_others(name):
    assert passes(RudeWords(pl.Series(PLAIN)).absent_from, name)


@pytest.mark.parametrize(
    ("name", "is_ordinary"),
    [
        ("scuntham", True),
        ("cuntley", False),
        ("scuntham cunt", False),
        ("coon creek", False),
        ("wessex", True),
        ("sexby", False),
        ("woodcock", True),
        ("wood cock", False),
        ("cockwood", False),
    ],
)
def test_the_list_shows_what_is_ordinary(name, is_ordinary):
    known = pl.Series(
        [*PLAIN, "scunthorpe", "coon rapids", "essex", "hancock", "babcock", "alcock"]
    )
    assert passes(RudeWords(known).absent_from, name) == is_ordinary


@pytest.mark.parametrize(
    ("name", "is_good"),
    [
        ("market hove", True),
        ("drayton upon hove", True),
        ("neu baden-baden", True),
        ("stofffeld", True),
        ("market and upon", False),
        ("stoke and upon trent", False),
        ("stoke market", False),
        ("upon trent", False),
        ("stoke de", False),
        ("hove hove", False),
        ("hove upon hove", False),
        ("stokkke", False),
        ("stoke-", False),
        ("stoke kvent", False),
        ("stoke -trent", False),
    ],
)
def test_a_name_has_no_oddity_that_the_list_lacks(name, is_good):
    assert passes(Habits(pl.Series(TOWNS)).is_well_formed, name, "", "") == is_good


def test_what_the_user_asks_for_is_no_oddity():
    assert passes(Habits(pl.Series(TOWNS)).is_well_formed, "upon stoke and", "Upon ", " and")


def test_openings_and_endings_are_the_lists_own_unless_it_has_no_habit():
    towns = Habits(pl.Series(["stoke", "stow", "brent", "bray", "hörde", "hove"]))
    opens = towns.opens_well(pl.Series(["stave", "hörn", "oster", "sove", "bhow", "hrk"]))
    assert opens.to_list() == [True, True, True, False, False, False]
    assert towns.ends_well(pl.Series(["hont", "brow", "stoke", "stork"])).to_list() == [
        True
    ] * 3 + [False]
    assert passes(Habits(pl.Series(["klm", "bmw", "dhl"])).opens_well, "kbw")


def test_a_word_of_a_known_name_is_not_new(model, known):
    words = {word for name in known for word in re.split("[ -]", name)}
    assert not words & set(model.generate(20_000, seed=1)["name"].str.to_lowercase())


@pytest.mark.parametrize("unfiltered", [False, True])
def test_rude_names_take_an_option(model, monkeypatch, unfiltered):
    monkeypatch.setattr("charlm.names.generate.rounds.PATIENCE", 20_000)
    options = {"starts_with": "Fick", "unfiltered": unfiltered, "seed": 1}
    assert model.generate(5, **options).is_empty()
    assert model.generate(5, allow_rude=True, **options).height == 5


def test_block_and_reject(model, trained, build, tmp_path):
    (tmp_path / "words.txt").write_text("# ours\nBERG\n\nmun\n")
    options = {"count": 500, "reject": ["^s", r"\d|en$"], "seed": 1}
    unwanted = r"(?i)berg|m[uü]n|^s|en$"
    assert model.generate(500, seed=1)["name"].str.contains(unwanted).sum() > 100
    names = build("generate_names", model=trained.path, block=tmp_path / "words.txt", **options)
    names = names.read("names")["name"]
    assert len(names) == 500 and not names.str.contains(unwanted).any()
    for block in (["berg", "Mun"], tmp_path / "words.txt", str(tmp_path / "words.txt")):
        assert model.generate(block=block, **options)["name"].equals(names)
    with pytest.raises(InputError, match=r"--reject: .* unclosed group"):
        model.generate(reject="(")
