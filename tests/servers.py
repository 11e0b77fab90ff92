"""Real servers on loopback, for the tests and the benchmarks."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter, Retry

BIN = Path(sys.executable).parent


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=120, every=0.05):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if result := condition():
                return result
        time.sleep(every)
    raise TimeoutError(f"gave up after {seconds} s")


@contextmanager
def background(command, log, **settings):
    """A process that ends, with its children, when the block does."""
    with log.open("a") as output:
        process = subprocess.Popen(
            list(map(str, command)),
            stdout=output,
            stderr=output,
            start_new_session=True,
            **settings,
        )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class Prefect:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.api = f"http://127.0.0.1:{self.port}/api"
        self.env = os.environ | {
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
            "PREFECT_API_URL": self.api,
            "PREFECT_HOME": str(folder / ".prefect"),
            "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
            "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "2",
            "PREFECT_SERVER_UI_ENABLED": "false",
            "PREFECT_WORKER_QUERY_SECONDS": "0.5",
            "DO_NOT_TRACK": "1",
        }

    def cli(self, *arguments, check=True):
        line = [BIN / "prefect", "--no-prompt", *map(str, arguments)]
        done = subprocess.run(
            line, cwd=self.folder, env=self.env, capture_output=True, text=True, timeout=600
        )
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def call(self, path, method="POST", **body):
        with requests.Session() as session:
            # The server answers 503 while its SQLite file is locked.
            retry = Retry(10, status_forcelist=[503], allowed_methods=None, backoff_factor=0.1)
            session.mount("http://", HTTPAdapter(max_retries=retry))
            response = session.request(method, f"{self.api}/{path}", json=body, timeout=30)
        response.raise_for_status()
        return response.json() if response.content else None

    def deployment(self, name):
        return self.call(f"deployments/name/{name}", "GET")["id"]


@contextmanager
def prefect_server(folder, charlm=BIN / "charlm"):
    """A server and a process worker, with every flow deployed from `folder` as the docs say."""
    prefect = Prefect(folder)
    server = [BIN / "prefect", "server", "start", "--host", "127.0.0.1", "--port", prefect.port]
    with background(server, folder / "server.log", env=prefect.env):
        wait_for(lambda: requests.get(f"{prefect.api}/health", timeout=5).ok, every=0.3)
        (folder / "prefect.yaml").write_bytes(subprocess.check_output([charlm, "deployments"]))
        prefect.cli("work-pool", "create", "charlm", "--type", "process")
        prefect.cli("deploy", "--all")
        elsewhere = folder / "worker"
        elsewhere.mkdir()
        worker = [BIN / "prefect", "worker", "start", "--pool", "charlm"]
        with background(worker, folder / "worker.log", env=prefect.env, cwd=elsewhere):
            yield prefect


@contextmanager
def s3_server(folder):
    """Yields the environment that points a client at it. It has one bucket, `bucket`."""
    port = free_port()
    endpoint = f"http://127.0.0.1:{port}"
    with background([BIN / "moto_server", "-H", "127.0.0.1", "-p", port], folder / "s3.log"):
        wait_for(lambda: requests.put(f"{endpoint}/bucket", timeout=5).ok)
        yield os.environ | {
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ACCESS_KEY_ID": "testing",
            "AWS_SECRET_ACCESS_KEY": "testing",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }


@contextmanager
def dask_scheduler(folder, protocol="tcp", env=None):
    port = free_port()
    line = [BIN / "dask", "scheduler", "--host", "127.0.0.1", "--port", port, "--no-dashboard"]
    line += ["--dashboard-address", "127.0.0.1:0", "--protocol", protocol]
    with background(line, folder / "scheduler.log", cwd=folder, env=env):
        wait_for(lambda: socket.create_connection(("127.0.0.1", port)).close() or True)
        yield f"{protocol}://127.0.0.1:{port}"


@contextmanager
def dask_worker(scheduler, folder, env=None):
    """A worker with its own folder and cache, so that it shares nothing by accident."""
    folder.mkdir()
    line = [BIN / "dask", "worker", scheduler, "--host", "127.0.0.1", "--nthreads", 1, "--no-nanny"]
    line += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0", "--memory-limit", 0]
    env = (env or os.environ) | {"CHARLM_CACHE": str(folder), "TMPDIR": str(folder)}
    with background(line, folder / "log", cwd=folder, env=env) as process:
        wait_for(lambda: "Registered to" in (folder / "log").read_text())
        yield process
