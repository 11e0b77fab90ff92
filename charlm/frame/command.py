"""A flow as a command: arguments in, a summary and an exit status out."""

import gc
import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.abc import MetaPathFinder
from typing import Any, NoReturn

import pyarrow

from charlm.errors import GateError, InputError, LeaseError
from charlm.frame.arguments import parser_for
from charlm.frame.definition import Definition, Result
from charlm.frame.profiles import names_a_server
from charlm.frame.summary import plain, summary
from charlm.frame.terminal import progress_on_stderr
from charlm.jobs.options import JobOptions
from charlm.runtime import interrupts


def main(definition: Definition[Any]) -> None:
    def output() -> str:
        parser = parser_for(definition.name, definition.purpose, definition.options)
        arguments = vars(parser.parse_args())
        as_json, orchestrated = arguments.pop("json", False), arguments.pop("prefect", False)
        result = _run(definition, definition.options.parse(**arguments), orchestrated)
        for note in result.notes if as_json else ():
            print(plain(note), file=sys.stderr)
        return result.run.manifest.to_json() if as_json else summary(result)

    as_command(output)


def as_command(output: Callable[[], str]) -> None:
    """Print what some work returns, or end with one message and the status that fits."""
    interrupts.unwind_on_signals()
    # When S3 drops a connection, its client logs a traceback beside the error that it raises.
    logging.getLogger("asyncio").addHandler(logging.NullHandler())
    # A word that the terminal's encoding lacks must not fail a run that is already published.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        text = output()
    except BaseException as error:
        # Libraries turn an interrupt into errors of their own.
        if interrupts.interrupted.is_set() or isinstance(error, KeyboardInterrupt):
            interrupts.exit_interrupted()
        if not isinstance(error, InputError | GateError | LeaseError | OSError):
            raise
        _fail(str(error), status=2 if isinstance(error, InputError) else 1)
    interrupts.exit_at_once_on_signals()
    with suppress(BrokenPipeError):  # As under `| head`. The run is published all the same.
        print(text, flush=True)
    gc.freeze()  # Spares the interpreter a last collection of everything.


def _run(definition: Definition[Any], options: JobOptions, orchestrated: bool) -> Result:
    if orchestrated or names_a_server():
        from charlm.frame.orchestration import run_orchestrated

        if result := run_orchestrated(definition, options):
            return result
    _spare_pandas()
    with progress_on_stderr():
        return definition.run(options)


class _WithoutPandas(MetaPathFinder):
    def find_spec(self, name: str, *_: Any, **__: Any) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def _spare_pandas() -> None:
    """Arrow looks for pandas once, with its first array, and that import slows a small job."""
    sys.meta_path.insert(0, _WithoutPandas())
    pyarrow.array([])
    del sys.meta_path[0]


def _fail(message: str, status: int) -> NoReturn:
    print(f"charlm: {plain(message)}", file=sys.stderr)
    sys.exit(status)
