"""`--scheduler`: shards and ranges as tasks on a Dask cluster."""

import os
import pickle
import socket
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from threading import Event, Lock
from typing import Any
from urllib.parse import urlsplit

from charlm import __version__
from charlm.errors import InputError, UnavailableError, needing_extra, s3_errors_translated
from charlm.runtime.stopping import run_until
from charlm.sources import redact
from charlm.storage import location
from charlm.store import receipts

CONNECT_SECONDS = 5
WAIT_SECONDS = 60
USUAL_PORT = 8786


@dataclass(frozen=True)
class DaskCluster:
    client: Any

    def map[Item, Result](
        self, task: Callable[[Item], Result], items: list[Item]
    ) -> Iterator[Result]:
        import cloudpickle

        # The scheduler unpickles what it is sent, and may lack charlm. So the work travels as
        # bytes, with a local function, which is pickled by value.
        def unpack_and_run(work: bytes) -> Any:
            return pickle.loads(work)()

        batch = os.urandom(8).hex()
        works = [cloudpickle.dumps(partial(_run, batch, partial(task, item))) for item in items]
        futures = self.client.map(unpack_and_run, works, pure=False)
        try:
            for result, written in (future.result() for future in futures):
                receipts.written.get({}).update(written)
                yield result
        except BaseException:
            # Dask cannot end tasks that are under way, and they would go on writing.
            with suppress(Exception):
                self.client.cancel(futures)
                self.client.run(_stop, batch, on_error="ignore")
            raise

    def can_read(self, addresses: list[str]) -> bool:
        return all(self.client.run(_all_exist, addresses).values())


@contextmanager
def connect(scheduler: str) -> Iterator[DaskCluster]:
    with needing_extra("dask", "--scheduler"):
        from prefect_dask import PrefectDaskClient
    shown = f"--scheduler {redact(scheduler)}"
    with ExitStack() as stack:
        try:
            _knock(scheduler)
            client = stack.enter_context(PrefectDaskClient(scheduler, set_as_default=False))
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except ValueError as error:
            raise InputError(f"{shown}: {error}") from None
        except OSError as error:
            raise UnavailableError(f"{shown}: {error}") from None
        versions = client.run(_version, on_error="return").values()
        if any(version != __version__ for version in versions):
            raise InputError(f"--scheduler: every worker needs charlm {__version__}.")
        yield DaskCluster(client)


def _knock(scheduler: str) -> None:
    """Asked first, because a client that fails to start is slow and noisy to give up."""
    from distributed.security import Security

    address = urlsplit(scheduler if "://" in scheduler else f"tcp://{scheduler}")
    if address.scheme not in ("tcp", "tls", "ws", "wss") or not address.hostname:
        raise ValueError("give an address such as tcp://10.0.0.1:8786 or tls://10.0.0.1:8786.")
    if address.scheme == "tls" and not Security().get_connection_args("client")["ssl_context"]:
        raise ValueError(
            "Dask's settings name no certificates. Set DASK_DISTRIBUTED__COMM__TLS__CA_FILE, "
            "…__CLIENT__CERT and …__CLIENT__KEY."
        )
    endpoint = address.hostname, address.port or USUAL_PORT
    socket.create_connection(endpoint, CONNECT_SECONDS).close()


# What follows runs on the workers.

_stops: defaultdict[str, Event] = defaultdict(Event)
_running: Counter[str] = Counter()
_counting = Lock()


def _run[Result](batch: str, work: Callable[[], Result]) -> tuple[Result, receipts.Receipts]:
    """What a task wrote travels back with its result."""
    with _counting:
        _running[batch] += 1
        stop = _stops[batch]
    try:
        with s3_errors_translated(), receipts.collecting() as written:
            return run_until(stop, work), written
    finally:
        with _counting:
            _running[batch] -= 1
            if not _running[batch] and not stop.is_set():
                del _running[batch], _stops[batch]


async def _stop(batch: str) -> None:
    """Returns once none of the batch's tasks is running here."""
    import asyncio

    with _counting:
        _stops[batch].set()
    deadline = time.monotonic() + WAIT_SECONDS
    while _running[batch] and time.monotonic() < deadline:
        await asyncio.sleep(0.02)


def _all_exist(addresses: list[str]) -> bool:
    return all(location(address).exists() for address in addresses)


def _version() -> str:
    return __version__
