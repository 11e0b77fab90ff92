import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from unittest.mock import patch

import numpy as np
import openpyxl
import pytest

import charlm
from charlm.errors import GateError, InputError
from tests.support import FIXTURES, build_flow

THIRTY = [
    a + b
    for a in ("Al", "Bren", "Cor", "Dun", "El", "Fal")
    for b in ("a", "ric", "win", "dor", "eth")
]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A folder where the command went from thirty names to new ones, with no settings."""
    folder = tmp_path_factory.mktemp("thirty")
    (folder / "thirty.txt").write_text("\n".join(THIRTY))
    line = [sys.executable, "-m", "flows.generate_names", "--names", "thirty.txt", "--json"]
    clean = {name: value for name, value in os.environ.items() if not name.startswith("TF_")}
    done = subprocess.run(line, cwd=folder, env=clean, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    (folder / "stdout").write_text(done.stdout)
    (folder / "stderr").write_text(done.stderr)
    return folder


@pytest.fixture
def model(home):
    return home / "data" / "name_model" / "thirty"


def names_of(run):
    return run.read("names")["name"].to_list()


def test_thirty_names_give_a_hundred_others(home):
    assert json.loads((home / "stdout").read_text())["metrics"]["shortfall"] == 0
    names = charlm.scan("names", "thirty", "names", out=home / "data").collect()["name"]
    assert len(set(names) - set(THIRTY)) == 100
    assert all(name.istitle() for name in names)


def test_training_shows_its_progress_and_nothing_else(home):
    lines = (home / "stderr").read_text().splitlines()
    if tuple(map(int, version("tensorflow").split(".")[:2])) < (2, 22):  # It cannot be silenced.
        lines = [line for line in lines if not re.match(r"[IWE]0000 |WARNING: All log", line)]
    assert any(line.startswith("epoch") and "validation" in line for line in lines)
    assert [line for line in lines if not (line.startswith("epoch") or line.endswith("…"))] == []


@pytest.mark.parametrize("flow", ["generate_names", "score_names"])
def test_a_trained_model_needs_no_tensorflow(home, model, command, flow):
    arguments = ["--names", home / "thirty.txt"] if flow == "score_names" else []
    tracing = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    imports = command(flow, "--model", model, *arguments, env=tracing).stderr
    assert "polars" in imports
    assert "tensorflow" not in imports
    assert "keras" not in imports


def test_only_a_seed_makes_a_run_reusable_and_no_seed_retrains(home):
    def generate(**options):
        return build_flow(
            "generate_names",
            out=home / "data",
            dataset="again",
            names=home / "thirty.txt",
            **options,
        )

    fresh, other = generate(), generate()
    assert names_of(fresh) != names_of(other)
    seed = fresh.manifest.parameters["seed"]
    assert generate(seed=seed).path == fresh.path
    assert names_of(generate(seed=seed, force=True)) == names_of(fresh)
    assert len(list((home / "data/name_model/thirty/runs").iterdir())) == 1


def test_never_repeat_outlasts_keep(build, model, out):
    seen = names_of(build("generate_names", model=model, seed=1))
    for _ in range(3):
        seen += names_of(build("generate_names", model=model, seed=1, never_repeat=True, keep=1))
    assert len({name.lower() for name in seen}) == 400
    assert len(list((out / "names/thirty/runs").iterdir())) == 1


def test_overlapping_runs_never_repeat(build, model):
    def generate(_):
        return names_of(build("generate_names", model=model, seed=1, never_repeat=True))

    with ThreadPoolExecutor(3) as pool:
        assert len({name for names in pool.map(generate, range(3)) for name in names}) == 300


def test_a_run_that_misses_its_gate_uses_up_no_names(build, model):
    with pytest.raises(GateError):
        build("generate_names", model=model, seed=1, expect=["names>100"])
    after = build("generate_names", model=model, seed=1, never_repeat=True)
    assert names_of(after) == names_of(build("generate_names", model=model, seed=1))


def test_exclude_follows_its_file_and_export_holds_the_names(build, model, tmp_path):
    taken, book = tmp_path / "taken.txt", tmp_path / "names.xlsx"
    first = names_of(build("generate_names", model=model, seed=1, export=taken))
    assert taken.read_text().splitlines() == first
    options = {"model": model, "seed": 1, "exclude": [str(taken)]}
    second = names_of(build("generate_names", export=book, **options))
    assert not set(first) & set(second)
    assert [cell.value for cell in openpyxl.load_workbook(book).active["A"]] == ["name", *second]
    taken.write_text("\n".join(second).upper())
    assert not set(second) & set(names_of(build("generate_names", **options)))


def test_a_shortfall_is_published(manifest_of, model):
    manifest = manifest_of("generate_names", "--model", model, "--max-length", "1")
    assert manifest["metrics"]["shortfall"] == 100 - manifest["tables"]["names"]["rows"] > 0
    assert manifest["metrics"]["shortfall_constraint"] == "max_length"


def test_a_character_that_the_list_lacks_is_named(command, model, out):
    done = command("generate_names", "--model", model, "--starts-with", "ø", status=2)
    assert "'ø'" in done.stderr
    assert not (out / "names/thirty/current.json").exists()


def test_a_model_and_a_list_together_are_refused(build, model):
    with pytest.raises(InputError, match="--model is trained already"):
        build("generate_names", model=model, names="pokemon")


def test_scores_have_a_row_for_each_name(build, model, tmp_path):
    (tmp_path / "mine.csv").write_text(
        "id,name,length\n007,Alric,x\n8,Ølric,y\n9,alric,z\n10,Dor,w\n"
    )
    run = build("score_names", model=model, names=tmp_path / "mine.csv", meta=["length"])
    scores = run.read("scores")
    assert run.manifest.dataset == "mine-thirty"
    assert scores.select("id", "name", "length", "meta_length").row(0) == ("007", "Alric", 5, "x")
    assert scores["log10_prob"].is_null().to_list() == [False, True, False, False]
    assert run.manifest.metrics["unscored"] == 1
    nats = -scores["log10_prob"].sum() * np.log(10) / (6 + 6 + 4)
    assert run.manifest.metrics["nats_per_char"] == pytest.approx(nats)


def test_draws_counts_the_names_that_were_really_tried(build, model):
    metrics = build("generate_names", model=model, max_length=1).manifest.metrics
    assert metrics["names"] <= metrics["draws"] < 1000


def test_names_that_take_too_long_are_a_shortfall(build, model):
    lengths = {"min_length": 100, "max_length": 100, "allow_rude": True}
    with patch("charlm.names.generate.rounds.PATIENCE", 20_000):
        run = build(
            "generate_names", model=model, count=2_000, unfiltered=True, ends_with="a", **lengths
        )
    assert run.manifest.metrics["shortfall_constraint"] == "effort"


def test_never_repeat_with_one_seed_does_not_draw_the_old_names_again(build):
    options = {"model": FIXTURES / "format-1/name_model/villages", "seed": 1, "count": 200}
    draws = [
        build("generate_names", never_repeat=True, temperature=2, **options).manifest.metrics[
            "draws"
        ]
        for _ in range(6)
    ]
    assert draws[-1] < 2 * draws[0]
