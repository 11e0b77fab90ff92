import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# No test may report to the developer's own server or write to their own output root.
for name in ("PREFECT_API_URL", "CHARLM_OUT"):
    os.environ.pop(name, None)


@pytest.fixture(scope="session")
def mirror():
    """The folder that holds the built-in sources' files."""
    folder = os.environ.get("CHARLM_MIRROR")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs CHARLM_MIRROR to name a folder with the built-in sources' files")
    return Path(folder)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def command(out):
    """Run a flow as users do, in a process of its own. Checks the exit status."""

    def run(flow, *arguments, status=0, **settings):
        line = [sys.executable, "-m", f"flows.{flow}", "--out", out, *arguments]
        done = subprocess.run(list(map(str, line)), capture_output=True, text=True, **settings)
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def manifest_of(command):
    return lambda *arguments: json.loads(command(*arguments, "--json").stdout)


@pytest.fixture
def build(out):
    """Run a flow's steps in this process, which is much quicker. Returns its run."""
    from tests.support import build_flow

    return lambda flow, **options: build_flow(flow, **({"out": out} | options))
