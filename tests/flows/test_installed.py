"""The package runs away from its checkout. Its dependencies are borrowed from this environment."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from charlm.frame.catalogue import FLOWS

CHECKOUT = Path(__file__).parents[2]


@pytest.mark.skipif(not shutil.which("uv"), reason="needs uv, to build a wheel")
def test_a_wheel_runs_the_main_job_and_carries_its_deployments(tmp_path):
    subprocess.run(["uv", "build", "-q", "--wheel", "-o", tmp_path, CHECKOUT], check=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")

    def run(*arguments):
        env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.check_output(
            [sys.executable, *arguments], cwd=tmp_path, env=env, text=True
        )

    assert str(tmp_path) in run("-c", "import charlm; print(charlm.__file__)")
    assert "Published counts/python-docs" in run("-m", "flows.ngram_counts")
    assert "index.html" in run("-m", "flows.report")
    assert all(f"flows.{name}:{name}" in run("-m", "charlm", "deployments") for name in FLOWS)
