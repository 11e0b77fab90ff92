"""A manifest that is still JSON, but was edited to hold a wrong value. Fuzzing found these."""

import json
import shutil
from functools import reduce
from operator import getitem

import pytest

import charlm
from charlm.errors import DamageError
from charlm.frame import runs
from tests.support import FIXTURES

GONE = object()


def edited(out, version, dataset, path, value):
    copy = shutil.copytree(FIXTURES / f"format-{version}" / dataset, out / dataset, symlinks=True)
    manifest = json.loads((copy / "current/manifest.json").read_text())
    *above, last = path
    reduce(getitem, above, manifest)[last] = value
    if value is GONE:
        del reduce(getitem, above, manifest)[last]
    (copy / "current/manifest.json").write_text(json.dumps(manifest))
    return copy


@pytest.mark.parametrize(
    ("version", "path", "value"),
    [
        (3, ["files"], None),
        (3, ["files"], {}),
        (3, ["inputs"], []),
        (3, ["timings", "started"], "x"),
        (3, ["metrics", "ngrams"], GONE),
        (3, ["metrics", "ngrams"], [20, 27]),
        (3, ["metrics", "ngrams", 0], "x"),
        (3, ["metrics", "discounts"], []),
        (3, ["metrics", "discounts", 1, 0], -1),
        (3, ["parameters", "alpha"], None),
        (3, ["rules", "smoothing"], "x"),
        (3, ["rules", "tokenizer"], []),
        (3, ["rules", "tokenizer", "pattern"], "("),
        (3, ["rules", "tokenizer", "replacements"], {"x": 1}),
        (3, ["rules", "tokenizer", "sentence_rule"], [["x"]]),
        (1, ["origin"], 0),
        (1, ["parameters", "tokenizer"], []),
    ],
)
def test_a_text_model_names_its_manifest(out, version, path, value):
    model = edited(out, version, "model/owls", path, value)
    with pytest.raises(DamageError, match=r"manifest\.json is missing or damaged"):
        charlm.load_model(model)
    assert "model/owls" in runs.output(["--out", str(out)])


@pytest.mark.parametrize("value", ["x", [], GONE])
def test_a_name_model_names_its_manifest(out, value):
    model = edited(out, 3, "name_model/villages", ["parameters", "architecture"], value)
    with pytest.raises(DamageError, match=r"manifest\.json is missing or damaged"):
        charlm.load_name_model(model)
