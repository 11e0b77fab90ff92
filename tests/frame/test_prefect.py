import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import polars as pl
import pytest
import requests
from prefect.settings import get_current_settings

from charlm.frame import orchestration
from charlm.frame.catalogue import FLOWS
from tests.proxy import HANG_UP, proxy_to
from tests.servers import prefect_server, wait_for
from tests.sources.server import Answer, serving
from tests.support import FIXTURES, write_lines


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with prefect_server(tmp_path_factory.mktemp("project")) as running:
        yield running


def finished(server, run):
    def state():
        found = server.call(f"flow_runs/{run['id']}", "GET")["state"]
        return found if found["type"] in ("COMPLETED", "FAILED", "CRASHED") else None

    return wait_for(state, every=0.5)


def test_every_flow_has_a_deployment_and_no_schedule_is_on(server):
    assert all(server.deployment(f"{name.replace('_', '-')}/default") for name in FLOWS)
    schedules = [
        s for deployment in server.call("deployments/filter") for s in deployment["schedules"]
    ]
    assert [schedule["active"] for schedule in schedules] == [False] * 4


def test_a_deployment_publishes_where_it_was_deployed_from(server):
    write_lines(server.folder / "2024", ["owls hunt mice", "owls hunt"])
    parameters = ["--param", "corpus=2024", "--param", "order=2", "--param", "expect=tokens==5"]
    server.cli(
        "deployment", "run", "ngram-counts/default", *parameters, "--watch", "--watch-interval", 1
    )
    bigrams = pl.read_parquet(server.folder / "data/counts/2024/current/ngrams_2/*.parquet")
    assert bigrams.rows() == [("hunt", "mice", 1), ("owls", "hunt", 2)]
    assert {"counts-metrics", "counts-preview"} <= {
        a["key"] for a in server.call("artifacts/filter")
    }
    wait_for(lambda: len(server.call("task_runs/filter")) >= 3, every=0.5)


def test_both_generators_run_as_deployments(server):
    models = [str(FIXTURES / f"format-{version}/name_model/villages") for version in (2, 3)]
    asked = {
        "names": {"model": models, "weight": [1, 2], "reject": ["^o"], "count": 5},
        "text": {"count": 5, "max_overlap": 8},
    }
    runs = [
        server.call(
            f"deployments/{server.deployment(f'generate-{kind}/default')}/create_flow_run",
            parameters=parameters | {"dataset": "new"},
        )
        for kind, parameters in asked.items()
    ]
    assert [finished(server, run)["type"] for run in runs] == ["COMPLETED"] * 2
    data = server.folder / "data"
    names, texts = (
        pl.read_parquet(data / f"{k}/new/current/{k}/*.parquet") for k in ("names", "texts")
    )
    assert names["name"].str.contains("^[A-NP-Z]").sum() == 5
    assert texts["text"].str.contains(r"[A-Z].*[.!?]\W*$").sum() == 5


def test_the_server_refuses_a_parameter_out_of_bounds(server):
    start = f"deployments/{server.deployment('ngram-counts/default')}/create_flow_run"
    with pytest.raises(requests.HTTPError, match="409"):
        server.call(start, parameters={"order": 13})


def test_without_a_working_folder_relative_paths_are_refused(server):
    flow = server.call("flows/name/ngram-counts", "GET")["id"]
    entrypoint = "charlm.flows.ngram_counts:ngram_counts"
    settings = {"work_pool_name": "charlm", "enforce_parameter_schema": False}
    settings["pull_steps"] = [{"charlm.frame.deploying.working_folder": {}}]  # It fetches nothing.
    bare = server.call("deployments/", name="bare", flow_id=flow, entrypoint=entrypoint, **settings)
    state = finished(server, server.call(f"deployments/{bare['id']}/create_flow_run"))
    assert state["type"] == "FAILED"
    assert "--out is a relative path" in state["message"]


def test_a_command_reports_to_the_server(server, command, tmp_path):
    corpus = write_lines(tmp_path / "c.txt", ["owls hunt"])
    done = command("collocations", "--corpus", corpus, "--json", env=server.env)
    assert json.loads(done.stdout)["metrics"]["tokens"] == 2
    assert "collocations-metrics" in {
        artifact["key"] for artifact in server.call("artifacts/filter")
    }


def test_a_schedule_follows_its_input_and_fails_on_a_missed_gate(server):
    corpus, dataset = server.folder / "feed.txt", server.folder / "data/counts/feed"
    nightly = server.deployment("ngram-counts/nightly")
    server.call(
        f"deployments/{nightly}",
        "PATCH",
        parameters={"corpus": "feed.txt", "expect": ["tokens>=2"]},
    )
    mine = {"deployments": {"id": {"any_": [nightly]}}}

    def fire():
        """Turn on a schedule that comes due once, and wait for the run that it starts."""
        known = {run["id"] for run in server.call("flow_runs/filter", **mine)}
        due = (datetime.now(UTC) + timedelta(seconds=6)).strftime("%Y%m%dT%H%M%SZ")
        schedule = {
            "schedule": {"rrule": f"DTSTART:{due}\nRRULE:FREQ=DAILY;COUNT=1"},
            "active": True,
        }
        server.call(f"deployments/{nightly}", "PATCH", schedules=[schedule])
        (run,) = wait_for(
            lambda: [r for r in server.call("flow_runs/filter", **mine) if r["id"] not in known],
            every=0.5,
        )
        assert run["auto_scheduled"]
        return finished(server, run), json.loads((dataset / "current.json").read_text())["run"]

    write_lines(corpus, ["owls hunt"])
    (first_state, first), (again_state, again) = fire(), fire()
    write_lines(corpus, ["owls hunt mice"])
    changed_state, changed = fire()
    write_lines(corpus, ["owls"])
    failed_state, after_failure = fire()
    server.call(
        f"deployments/{nightly}",
        "PATCH",
        schedules=[{"schedule": {"cron": "0 2 * * *"}, "active": False}],
    )

    assert {state["type"] for state in (first_state, again_state, changed_state)} == {"COMPLETED"}
    assert first == again != changed == after_failure
    assert failed_state["type"] == "FAILED"
    assert "tokens is 1" in failed_state["message"]
    assert "GateError: Expected tokens>=2" in (log := (server.folder / "worker.log").read_text())
    assert "gates.py" not in log
    assert len(list((dataset / "runs").iterdir())) == 2


def test_one_deployment_can_be_deployed_by_name(server):
    assert "successfully created" in server.cli("deploy", "-n", "ngram-counts/nightly").stdout


def test_a_deployment_takes_several_sources_and_retries_a_download(server):
    with serving() as site:
        url = site.offer("/a.txt", *[Answer(status=503)] * 4, Answer(b"owls"))
        start = f"deployments/{server.deployment('tokenize-corpus/default')}/create_flow_run"
        corpus = [url, str(write_lines(server.folder / "b.txt", ["voles"]))]
        state = finished(server, server.call(start, parameters={"corpus": corpus}))
    assert state["type"] == "COMPLETED", state
    vocabulary = pl.read_parquet(server.folder / "data/tokens/a-b/current/vocabulary/*.parquet")
    assert vocabulary["token"].to_list() == ["owls", "voles"]


def test_a_profile_names_the_server(server, command, tmp_path):
    profile = ['active = "work"', "[profiles.work]", f'PREFECT_API_URL = "{server.api}"']
    write_lines(tmp_path / "home/profiles.toml", profile)
    env = os.environ | {"PREFECT_HOME": str(tmp_path / "home")}
    command(
        "keyness",
        "--corpus",
        write_lines(tmp_path / "c.txt", ["a"]),
        "--reference",
        "python-docs",
        env=env,
    )
    assert "keyness-metrics" in {artifact["key"] for artifact in server.call("artifacts/filter")}


@pytest.mark.parametrize("failing", ["artifacts", "everything", "all after the start"])
def test_reporting_never_fails_a_job(server, command, tmp_path, out, failing):
    def fault(request):
        if failing == "artifacts":
            return 500 if "artifacts" in request.path else None
        return HANG_UP if failing == "everything" or (out / "tokens").exists() else None

    with proxy_to(server.api.removesuffix("/api")) as proxy:
        proxy.fault = fault
        env = server.env | {
            "PREFECT_API_URL": f"{proxy.address}/api",
            "PREFECT_CLIENT_MAX_RETRIES": "0",
        }
        done = command("ngram_counts", "--corpus", write_lines(tmp_path / "c.txt", ["a"]), env=env)
    assert "Published counts/c" in done.stdout
    assert 1 <= len([line for line in done.stderr.splitlines() if "the server " in line]) <= 2


CHAIN = """
import polars, charlm
from flows.ngram_model import ngram_model
from flows.score_text import score_text
model = ngram_model(corpus="c.txt")
scores = score_text(model=model, corpus=["c.txt", "c.txt"])
print(polars.read_parquet(scores["path"] + "/scores/*.parquet").height)
try:
    ngram_model(corpus=polars.DataFrame({"text": ["owls"]}))
except charlm.InputError as error:
    print(error)
"""


def test_a_flows_result_is_the_next_ones_model(server, tmp_path):
    write_lines(tmp_path / "c.txt", ["owls hunt"])
    line = [sys.executable, "-c", CHAIN]
    done = subprocess.run(line, cwd=tmp_path, env=server.env, capture_output=True, text=True)
    assert done.stdout.startswith("2\n--corpus: give an address, not a DataFrame"), done.stderr


def test_the_command_waits_for_a_slow_temporary_server(monkeypatch):
    waits = []
    monkeypatch.setattr(orchestration, "_without_tracebacks", lambda: None)
    monkeypatch.setattr(
        orchestration,
        "_flow",
        lambda *_: (
            lambda: waits.append(get_current_settings().server.ephemeral.startup_timeout_seconds)
        ),
    )
    orchestration.run_orchestrated(None, None)
    assert waits[0] >= 300
