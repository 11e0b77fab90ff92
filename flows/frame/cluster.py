"""`--scheduler`: shards and ranges as tasks on a Dask cluster."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from charlm import __version__
from charlm.errors import InputError
from charlm.sources import redact
from charlm.store.paths import location
from charlm.workers import Item, Result

CONNECT_SECONDS = 5
WAIT_SECONDS = 60


@dataclass(frozen=True)
class DaskCluster:
    client: Any

    def map(self, task: Callable[[Item], Result], items: list[Item]) -> Iterator[Result]:
        # Wrapped, because Dask would search lists and dataclasses for its own keys.
        futures = self.client.map(_call, [partial(task, item) for item in items], pure=False)
        try:
            yield from (future.result() for future in futures)
        finally:
            # Tasks that are under way would go on writing into a workspace that is being cleared.
            self.client.cancel(futures)

    def can_read(self, addresses: list[str]) -> bool:
        return all(self.client.run(_all_exist, addresses).values())


@contextmanager
def connect(scheduler: str) -> Iterator[DaskCluster]:
    try:
        from prefect_dask import PrefectDaskClient
    except ImportError:
        raise InputError("--scheduler needs charlm's `dask` extra: pip install '.[dask]'") from None
    with ExitStack() as stack:
        try:
            # Asked first, because a client that fails to start is slow and noisy to give up.
            asyncio.run(_answers(scheduler))
            client = stack.enter_context(PrefectDaskClient(scheduler, set_as_default=False))
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(f"--scheduler {redact(scheduler)}: {error}") from None
        if set(client.run(_version).values()) != {__version__}:
            raise InputError(f"--scheduler: every worker needs charlm {__version__}.")
        yield DaskCluster(client)


async def _answers(scheduler: str) -> None:
    from distributed.comm import connect

    await (await connect(scheduler, timeout=CONNECT_SECONDS)).close()


def _call(work: Callable[[], Result]) -> Result:
    return work()


def _all_exist(addresses: list[str]) -> bool:
    return all(location(address).exists() for address in addresses)


def _version() -> str:
    return __version__
