"""What makes a command and a Prefect flow of a `build` function. Only it knows Prefect and Dask.

Importing Prefect takes longer than a small job, so a command runs the steps directly unless it
has a server to report to. Imported from anywhere else, a flow is a Prefect flow.
"""

import gc
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import charlm.flows
from charlm.runtime.interrupts import exit_at_once_on_signals


def _is_command() -> bool:
    """Whether the process was started as one of our flows, and not as a user's that calls one."""
    started = Path(getattr(sys.modules["__main__"], "__file__", None) or "")
    return started.resolve().parent == Path(charlm.flows.__path__[0]).resolve()


# Every flow imports this package before any large library.
# Arrow's own allocator holds on to freed memory that NumPy could use, which adds a quarter.
os.environ.setdefault(
    "ARROW_DEFAULT_MEMORY_POOL", "jemalloc" if sys.platform == "linux" else "system"
)
# Importing makes objects that all stay, and the collector would walk them again and again.
gc.set_threshold(100_000)
if _is_command():
    exit_at_once_on_signals()


def define(name: str, *parts: Any) -> Callable[..., Any]:
    """A Prefect flow or, in a process that was started as a flow, its command.

    The parts are those of a `Definition`: options, `build` and, if it reads a corpus, `forecast`.
    """
    from charlm.frame.definition import Definition

    definition = Definition(name, *parts)
    if _is_command():
        from charlm.frame.command import main

        return lambda: main(definition)
    from charlm.frame.orchestration import prefect_flow

    return prefect_flow(definition)
