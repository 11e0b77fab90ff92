"""A flow as a command: arguments in, a summary and an exit status out."""

import gc
import os
import signal
import sys
from contextlib import suppress
from importlib.abc import MetaPathFinder
from typing import Any, NoReturn

import pyarrow

from charlm.errors import GateError, InputError
from charlm.job import JobOptions
from flows.frame.arguments import parser_for
from flows.frame.definition import Definition, Result
from flows.frame.summary import plain, summary
from flows.frame.terminal import show_progress


def main(definition: Definition[Any]) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A word that the terminal's encoding lacks must not fail a run that is already published.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        parser = parser_for(definition.name, definition.purpose, definition.options)
        arguments = vars(parser.parse_args())
        as_json, orchestrated = arguments.pop("json", False), arguments.pop("prefect", False)
        options = definition.options.parse(**arguments)
        result = _run(definition, options, orchestrated or bool(os.environ.get("PREFECT_API_URL")))
    except InputError as error:
        _fail(str(error), status=2)
    except (GateError, OSError) as error:
        _fail(str(error), status=1)
    except KeyboardInterrupt:
        _fail("Interrupted.", status=1)
    with suppress(BrokenPipeError):  # As under `| head`. The run is published all the same.
        for note in result.notes if as_json else ():
            print(note, file=sys.stderr)
        print(result.run.manifest.to_json() if as_json else summary(result), flush=True)
    gc.freeze()  # Spares the interpreter a last collection of everything.


def _run(definition: Definition[Any], options: JobOptions, orchestrated: bool) -> Result:
    if orchestrated:
        from flows.frame.orchestration import run_orchestrated

        return run_orchestrated(definition, options)
    show_progress()
    _spare_pandas()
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
