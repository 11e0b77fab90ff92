import json
import re
import subprocess
import sys
from importlib import import_module

import prefect
import pytest

from charlm.frame.arguments import parser_for
from charlm.frame.catalogue import FLOWS
from charlm.options import flag
from tests.servers import BIN
from tests.support import write_lines


def test_the_main_job_needs_no_options_and_no_prefect(tmp_path):
    line = [sys.executable, "-X", "importtime", "-m", "flows.ngram_counts"]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "data/counts/python-docs/current/ngrams_2/*.parquet" in done.stdout
    assert "base class" in done.stdout
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "polars" in imported
    assert not imported & {"prefect", "tensorflow", "requests", "fsspec", "pandas.core"}


def test_json_prints_the_manifest_and_nothing_else(manifest_of, tmp_path, out):
    manifest = manifest_of(
        "ngram_model", "--corpus", write_lines(tmp_path / "c.txt", ["a b"]), "--prune", 0, 1
    )
    assert manifest == json.loads((out / "model/c/current/manifest.json").read_text())
    assert manifest["parameters"]["prune"] == [0, 1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--order", "13"], "--order: input should be less than or equal to 12"),
        (["--oder", "3"], "--oder"),
        (["--dataset", "../x"], "cannot name a dataset"),
        (["--memory", "1MB"], "smallest budget"),
        (["--expect", "tokens"], "no condition"),
        (["--corpus", "missing.txt"], "missing.txt"),
        (["--out", __file__], "--out: cannot write"),
    ],
)
def test_bad_usage_gets_one_message(command, arguments, cause):
    done = command("ngram_counts", *arguments, status=2)
    (message,) = done.stderr.splitlines()
    assert cause in message
    assert not done.stdout


def test_bad_input_and_a_missed_gate_leave_the_previous_run_current(command, tmp_path, out):
    corpus = write_lines(tmp_path / "c.txt", ["Köln"])
    command("ngram_counts", "--corpus", corpus)
    pointer = (out / "counts/c/current.json").read_text()
    corpus.write_bytes("Köln".encode("windows-1252"))
    assert "--encoding" in command("ngram_counts", "--corpus", corpus, status=2).stderr
    write_lines(corpus, ["Bonn"])
    assert (
        "tokens is 1"
        in command("ngram_counts", "--corpus", corpus, "--expect", "tokens>1", status=1).stderr
    )
    assert (out / "counts/c/current.json").read_text() == pointer


def test_words_cannot_steer_the_terminal(command, tmp_path):
    corpus = write_lines(tmp_path / "c.txt", ["[red] \x1b[2Jgone"])
    shown = command("ngram_counts", "--corpus", corpus, "--tokenizer", "whitespace").stdout
    assert "[red]" in shown
    assert "\\x1b[2Jgone" in shown


def test_the_console_script_lists_and_runs_flows(out):
    listing = subprocess.check_output([BIN / "charlm"], text=True)
    assert all(name in listing for name in FLOWS)
    assert "--min-count" in subprocess.check_output(
        [BIN / "charlm", "collocations", "--help"], text=True
    )
    assert subprocess.run([BIN / "charlm", "nonsense"], capture_output=True).returncode == 2


@pytest.mark.parametrize("name", FLOWS)
def test_imported_it_is_a_prefect_flow_with_the_commands_options(name):
    module = import_module(f"flows.{name}")
    flow = getattr(module, name)
    assert isinstance(flow, prefect.Flow)
    assert flow.parameters.properties.keys() == module.Options.model_fields.keys()
    assert all(parameter["description"] for parameter in flow.parameters.properties.values())
    assert flow.__doc__.startswith(FLOWS[name].purpose)
    assert all(f"    {option}: " in flow.__doc__ for option in module.Options.model_fields)


@pytest.mark.parametrize("name", FLOWS)
def test_help_shows_a_few_main_options_first_and_then_all_others(name):
    options = import_module(f"flows.{name}").Options
    text = parser_for(name, "", options).format_help()
    main, rest = text.partition("Main options:")[2].split("\n\n", 1)
    first, later = (re.findall(r"^  (--[\w-]+)", part, re.M) for part in (main, rest))
    assert 1 <= len(first) <= 8
    assert sorted(first + later) == sorted(map(flag, [*options.model_fields, "json", "prefect"]))


def test_a_clients_abandoned_task_adds_nothing_to_the_message():
    program = """
import asyncio
from charlm.frame.command import as_command

async def write():
    raise ConnectionResetError

async def request():
    asyncio.create_task(write())
    await asyncio.sleep(0)

def work():
    asyncio.run(request())
    raise ConnectionError("S3 is unavailable")

as_command(work)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "charlm: S3 is unavailable\n")
