"""What turns a flow's `build` function into a command and a Prefect flow.

Importing Prefect takes longer than a small job, so a command runs the steps directly unless it
has a server to report to. Imported from anywhere else, a flow is a Prefect flow.
"""

import sys
from collections.abc import Callable
from typing import Any

from flows.frame.definition import Build, Definition, FlowOptions, Forecast


def define(
    name: str,
    options: type[FlowOptions],
    build: Build[FlowOptions],
    forecast: Forecast[FlowOptions] | None = None,
) -> Callable[..., Any]:
    """A Prefect flow or, in a process that was started as a flow, its command."""
    definition = Definition(name, options, build, forecast)
    started_as = getattr(sys.modules["__main__"].__spec__, "name", "")
    if started_as.startswith("flows."):
        from flows.frame.command import main

        return lambda: main(definition)
    from flows.frame.orchestration import prefect_flow

    return prefect_flow(definition)
