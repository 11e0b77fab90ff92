import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import polars as pl
import pytest
from hypothesis import settings

from charlm.sources.locate.catalogue import FILES
from charlm.sources.locate.local import cache_folder

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# No test may report to the developer's own server or write to their own output root.
for name in ("PREFECT_API_URL", "CHARLM_OUT"):
    os.environ.pop(name, None)
os.environ["PREFECT_HOME"] = str(Path(tempfile.gettempdir(), "charlm-tests-prefect"))
STARTUP = str(Path(__file__).with_name("startup"))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [STARTUP, os.environ.get("PYTHONPATH")]))
# A wait of decades, as some machines set it, overflows in the hub's client.
os.environ["HF_HUB_ETAG_TIMEOUT"] = "300"
# Idle BLAS threads spin, on cores that the other tests need.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# So do those of Polars. Jobs in this process still run two tasks at once, and commands keep all.
with patch.dict(os.environ, POLARS_MAX_THREADS="1"):
    pl.thread_pool_size()
pl.thread_pool_size = lambda: 2
USERS_CACHE = cache_folder()
# What is costly to load or to make is then paid for by one worker, which starts on it early.
SAME_WORKER = {
    "tests/names/": "tensorflow",
    "tests/flows/test_name_flows.py": "name flows",
    "tests/flows/test_faults.py": "faults",
    "tests/flows/test_scale.py": "scale",
    "tests/frame/test_cluster.py": "scale",
    "tests/frame/test_prefect.py": "prefect",
    "tests/frame/test_installed.py": "wheel",
    "tests/storage/test_leases.py": "leases",
    "tests/lm/generate/test_sentences.py": "novel",
    "tests/report/test_browser.py": "browser",
    "tests/test_docs.py": "docs",
}


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since tests also wait for servers."""
    return os.cpu_count() + 1


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        for path, group in SAME_WORKER.items():
            if item.nodeid.startswith(path):
                item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session", autouse=True)
def no_waiting_for_the_disk():
    """Jobs in processes of their own still flush, and `test_damage` watches them do it."""
    with patch("os.fsync", lambda descriptor: None):
        yield


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["CHARLM_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def copies(tmp_path_factory):
    """A folder with those of the built-in sources' files that need no download."""
    folder, cache = tmp_path_factory.mktemp("mirror"), USERS_CACHE
    given = Path(os.environ.get("CHARLM_MIRROR") or cache)
    for name, pinned in FILES.items():
        places = (given / name, cache / name, *cache.glob(f"downloads/*/{pinned.sha256}"))
        if found := next((place for place in places if place.is_file()), None):
            shutil.copy(found, folder / name)
    return folder


def _mirror_with(names, folder, monkeypatch):
    if missing := [name for name in names if not (folder / name).exists()]:
        pytest.skip(f"needs {', '.join(missing)} in CHARLM_MIRROR or the cache")
    monkeypatch.setenv("CHARLM_MIRROR", str(folder))
    return folder


@pytest.fixture
def mirror(copies, monkeypatch):
    """For tests that need Brown."""
    return _mirror_with(["brown.zip"], copies, monkeypatch)


@pytest.fixture
def full_mirror(copies, monkeypatch):
    """For tests that need the built-in name lists too."""
    return _mirror_with(FILES, copies, monkeypatch)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def command(out):
    """Run a flow as users do, in a process of its own. Checks the exit status."""

    def run(flow, *arguments, status=0, **settings):
        line = [sys.executable, "-m", f"flows.{flow}", *arguments]
        line += [] if "--out" in arguments else ["--out", out]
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


@pytest.fixture
def server():
    from tests.sources.server import serving

    with serving() as running:
        yield running


@pytest.fixture
def cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("CHARLM_CACHE", str(folder))
    return folder
