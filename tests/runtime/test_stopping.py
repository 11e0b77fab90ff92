"""Signals and forks. The time limits only tell an end from a hang."""

import signal
import subprocess
import sys
import threading

import pytest

import charlm
from charlm.lm.generate.samples import Generator
from charlm.lm.options import DrawOptions
from charlm.runtime.workers import Workers
from tests.support import random_lines, write_lines

ENDLESS = {"count": 100_000, "max_tokens": 100_000, "temperature": 5}


@pytest.fixture
def model(build, tmp_path):
    return build("ngram_model", corpus=write_lines(tmp_path / "c.txt", random_lines(0, 3000, 9000)))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_slow_generation_shows_progress_and_stops_on_a_signal(model, out, number):
    line = [sys.executable, "-m", "flows.generate_text", "--out", out, "--model", "c"]
    line += [f"--{name.replace('_', '-')}={value}" for name, value in ENDLESS.items()]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True) as process:
        (giving_up := threading.Timer(40, process.kill)).start()
        assert any("%" in line for line in process.stderr)
        process.send_signal(number)
        rest = process.stderr.read()
    giving_up.cancel()
    assert (process.returncode, rest.splitlines()[-1]) == (1, "charlm: Interrupted.")
    assert "Traceback" not in rest
    assert not (out / "texts").exists()


def test_tasks_end_when_nobody_waits_for_them(model):
    steps = []

    def items():
        yield None
        while not steps:
            pass
        raise KeyboardInterrupt

    def generate(_):
        generator = Generator(charlm.load_model(model.path)._model)
        return list(generator.generate(DrawOptions(**ENDLESS), Workers.local(), steps.append))

    with pytest.raises(KeyboardInterrupt):
        list(Workers.local().stream(generate, items()))
    assert sum(steps) < ENDLESS["count"] * ENDLESS["max_tokens"] / 2


POOL = """
import multiprocessing, sys, charlm
if __name__ == "__main__":
    model = charlm.load_model(sys.argv[1])
    for method in ("spawn", "fork"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            try:
                print(pool.apply_async(model.score, [["w0 w1"]]).get(30)["tokens"][0])
            except RuntimeError as error:
                print(error)
"""


def test_a_model_works_under_spawn_and_names_it_under_fork(model, tmp_path):
    script = write_lines(tmp_path / "pool.py", [POOL])
    spawned, forked = subprocess.check_output(
        [sys.executable, script, model.path], text=True
    ).splitlines()
    assert spawned == "3"
    assert "spawn" in forked
