import json
import subprocess

import pytest

import charlm
from charlm.errors import InputError
from flows import ngram_model
from tests.servers import BIN
from tests.support import job_for, write_lines


@pytest.fixture
def runs(out):
    def run(*arguments, status=0):
        line = [BIN / "charlm", "runs", *arguments, "--out", out]
        done = subprocess.run(line, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def models(build, tmp_path):
    """Oldest first."""
    corpora = (write_lines(tmp_path / "c.txt", [text]) for text in ("owls hunt", "voles"))
    return [build("ngram_model", corpus=corpus).manifest.run for corpus in corpora]


def test_datasets_and_runs_are_listed(runs, models, out):
    assert [line.split()[:2] for line in runs().splitlines()[1:]] == [
        ["model/c", "2"],
        ["tokens/c", "2"],
    ]
    _, newest, oldest = runs("model/c").splitlines()
    assert newest.split()[:2] == [models[1], "current"]
    assert "current" not in oldest and "tokens 2" in oldest
    listed = json.loads(runs("model/c", "--json"))
    assert [(run["run"], run["current"]) for run in listed] == [
        (models[1], True),
        (models[0], False),
    ]
    files = (out / "model/c/runs" / models[0]).rglob("*")
    assert listed[1]["bytes"] == sum(
        f.stat().st_size for f in files if f.is_file() and f.stem != "manifest"
    )
    assert "No dataset 'model/x'" in runs("model/x", status=2)


def test_a_promoted_run_outlasts_running_jobs_keep_and_runs_made_on_the_way(
    runs, models, build, out, tmp_path
):
    options = ngram_model.Options.parse(
        corpus=str(tmp_path / "c.txt"), out=str(out), force=True, keep=1
    )
    with job_for("counts", options) as running:
        assert models[0] in runs("promote", "model/c", models[0][-6:])
        ngram_model.build(running, options)
    build("generate_text", corpus=tmp_path / "c.txt")
    assert "owls" in charlm.load_model("c", out=out).vocabulary
    build("ngram_model", corpus=tmp_path / "c.txt")
    assert "voles" in charlm.load_model("c", out=out).vocabulary


def test_only_a_whole_run_is_promoted(runs, models, out):
    lost = next((out / "model/c/runs" / models[0]).glob("order_2/*"))
    lost.unlink()
    assert lost.name in runs("promote", "model/c", models[0], status=2)
    assert lost.name in runs("model/c")
    assert "2 runs that match" in runs("promote", "model/c", "2", status=2)


def test_a_model_is_picked_by_its_run(build, models, out):
    texts = build("generate_text", model=f"c@{models[0]}")
    assert texts.manifest.inputs[0]["address"].endswith(models[0])
    assert "owls" in charlm.load_model(f"{out}/model/c@{models[0]}").vocabulary
    with pytest.raises(InputError, match="no runs that match 'nope'"):
        build("generate_text", model="c@nope")


def test_an_arpa_file_is_no_model(build, tmp_path):
    with pytest.raises(InputError, match="--from-arpa"):
        build("generate_text", model=write_lines(tmp_path / "m.arpa", ["\\data\\"]))
