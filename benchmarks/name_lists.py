"""Name lists of many kinds, each split as the base's data is: one name in ten is for testing."""

import os
import random
import re
from collections import defaultdict
from functools import cache
from pathlib import Path

import polars as pl

from benchmarks.harness import WORK
from benchmarks.inputs import PACKAGES
from charlm.names.alphabet import fold
from charlm.names.base.weights import is_for_testing
from charlm.names.lists.cities import city_names

SHORT = 50
_LEGAL_FORM = r"(?i),? (inc|corp|corporation|co|ltd|limited|gmbh|ag|llc|s\.?a)\b.*"


def given(name, part="train"):
    """The files to train and to test on."""
    folder = Path(os.environ["CHARLM_MIRROR"], "names")
    return folder / f"{name}.{part}.txt", folder / f"{name}.test.txt"


def split(label, names, most=None):
    names = sorted(set(names))
    random.Random(0).shuffle(names)
    is_test = list(map(is_for_testing, fold(pl.Series(names))))
    train, test = WORK / f"{label}.train.txt", WORK / f"{label}.test.txt"
    WORK.mkdir(parents=True, exist_ok=True)
    for file, wanted in ((train, False), (test, True)):
        part = [name for name, own in zip(names, is_test, strict=True) if own == wanted]
        file.write_text("\n".join(part if wanted else part[:most]), "utf-8")
    return train, test


def country(code):
    return split(code, city_names(code))


def other_kinds():
    """Lists of 50, of kinds that chose no setting."""
    vendors = re.findall(
        r"(?m)^[0-9a-f]{4}  (.+)$", (PACKAGES / "pci.ids/usr/share/misc/pci.ids").read_text("utf-8")
    )
    kinds = {
        "gods": [name for name in kinds_of("deity") if name[0].isupper() and "deity" not in name],
        "plants": kinds_of("wildflower") + kinds_of("herb"),
        "firms": [re.sub(_LEGAL_FORM, "", name) for name in vendors],
    }
    usable = re.compile("[A-Za-z][A-Za-z '-]+").fullmatch
    return {kind: split(kind, filter(usable, names), SHORT) for kind, names in kinds.items()}


def kinds_of(word):
    """WordNet's names for all that lies below the broadest sense of a word."""
    names, children = _wordnet()

    def below(sense):
        return {sense}.union(*map(below, children[sense]))

    senses = max((below(sense) for sense in names if word in names[sense]), key=len)
    return [names[sense][0] for sense in senses]


@cache
def _wordnet():
    names, children = {}, defaultdict(list)
    for line in (PACKAGES / "wordnet-base/usr/share/wordnet/data.noun").read_text().splitlines():
        if not line.startswith(" "):
            sense, _, _, count, *rest = line.split()
            names[sense] = [word.replace("_", " ") for word in rest[: 2 * int(count, 16) : 2]]
            children[sense] = re.findall(r" ~i? (\d{8}) n", line)
    return names, children
