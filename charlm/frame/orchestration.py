"""A flow under Prefect: flat parameters, and a task for each step."""

import json
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

import prefect
from prefect import runtime, settings
from prefect.cache_policies import NO_CACHE
from prefect.logging.configuration import ensure_logging_setup
from pydantic import Field
from pydantic.fields import FieldInfo

from charlm.errors import GateError, InputError, MissingError
from charlm.frame.definition import Definition, Result
from charlm.frame.reporting import Reporter, cause_of
from charlm.jobs.options import JobOptions
from charlm.options import flag
from charlm.storage import below, location, output_root
from charlm.store.finding import as_address

RETRY_DELAYS_SECONDS = [2, 20]
SERVER_START_SECONDS = 600


def prefect_flow(definition: Definition[Any]) -> prefect.Flow[..., Any]:
    """A flow that takes the options as keywords. It returns its run's manifest and `path`."""
    fields = definition.options.model_fields

    def run(**parameters: Any) -> dict[str, Any]:
        given = {name: v for name, v in parameters.items() if _is_given(v, fields[name])}
        options = definition.options.parse(**{n: _as_typed(v, fields[n]) for n, v in given.items()})
        with _minding_the_folder(options):
            published = _run(definition, options).run
        return json.loads(published.manifest.to_json()) | {"path": str(published.path)}

    parameters = [_parameter(*field) for field in fields.items()]
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__name__ = run.__qualname__ = definition.name
    main_first = dict.fromkeys([*definition.options.main, *fields])
    listed = (f"    {name}: {fields[name].description}" for name in main_first)
    run.__doc__ = "\n".join([f"{definition.purpose}.", "", "Args:", *listed])
    run.__module__ = definition.build.__module__
    return _flow(definition, run)


def run_orchestrated(definition: Definition[Any], options: JobOptions) -> Result | None:
    """For a command. Nothing if the server failed before the job began, which then runs without.

    The options stay out of Prefect's records: an address may hold a secret.
    """
    endings: list[Result | BaseException] = []

    def job() -> None:
        try:
            endings.append(_run(definition, options))
        except BaseException as error:
            endings.append(error)
            raise

    _without_tracebacks()
    patience: dict[Any, int] = {
        settings.PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS: SERVER_START_SECONDS,
        settings.PREFECT_CLIENT_MAX_RETRIES: 3,
    }
    try:
        with settings.temporary_settings(set_defaults=patience):
            _flow(definition, job)()
    except Exception as error:
        if not endings or isinstance(endings[0], Result):
            message = f"charlm: This run is not recorded in Prefect: {cause_of(error)}."
            print(message, file=sys.stderr)
    if endings and isinstance(endings[0], BaseException):
        raise endings[0]
    return endings[0] if endings else None  # type: ignore[return-value]


def _without_tracebacks() -> None:
    """A command ends with one message of its own, so Prefect's errors stay off the terminal."""
    ensure_logging_setup()  # Prefect would add its handlers only later.
    logging.raiseExceptions = False
    loggers = [logging.getLogger(name) for name in ("", "prefect", "prefect._internal")]
    for handler in (handler for logger in loggers for handler in logger.handlers):
        if isinstance(handler, logging.StreamHandler):
            handler.addFilter(lambda record: record.levelno < logging.ERROR and not record.exc_info)


def _flow(definition: Definition[Any], function: Callable[..., Any]) -> prefect.Flow[..., Any]:
    return prefect.Flow(
        function,
        name=definition.name.replace("_", "-"),
        description=definition.purpose,
        validate_parameters=False,
        persist_result=False,
    )


def _parameter(name: str, declared: FieldInfo) -> Parameter:
    """`--param` parses JSON, so 2024 must pass for text, and one value for a list of them."""
    kind: Any = declared.annotation
    kinds = (kind, *get_args(kind))
    if get_origin(kind) is list:
        item = int if int in kinds else str
        items: Any = list[int] if item is int else list[str | float]
        kind, kinds = items | item, (item,)
    if str in kinds:
        annotation: Any = Annotated[kind | int | float, Field(description=declared.description)]
    else:
        bounds = [rule for rule in declared.metadata if get_origin(declared.annotation) is not list]
        annotation = Annotated[kind, *bounds, Field(description=declared.description)]
    default = Parameter.empty if declared.is_required() else declared.default
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _is_given(value: Any, declared: FieldInfo) -> bool:
    """Prefect fills in the defaults. A table, which is no valid value, cannot be compared."""
    return not isinstance(value, str | int | float | list | None) or value != declared.default


def _as_typed(value: Any, declared: FieldInfo) -> Any:
    if get_origin(declared.annotation) is list:
        return [_as_text(item) for item in (value if isinstance(value, list | tuple) else [value])]
    return _as_text(value)


def _as_text(value: Any) -> Any:
    return str(value) if isinstance(value, Path) else as_address(value)


@contextmanager
def _minding_the_folder(options: JobOptions) -> Iterator[None]:
    """Without `working_dir`, a worker runs a deployment in a folder that it then deletes."""
    here = Path.cwd()
    if not (runtime.deployment.id and any(fnmatch(name, "tmp*prefect") for name in here.parts)):
        yield
        return
    advice = "runs in a temporary folder. Give an absolute path, or the job variable working_dir."
    export = getattr(options, "export", None)
    for name, path in (("out", output_root(options.out)), ("export", export and location(export))):
        if path and below(path, here) is not None:
            raise InputError(f"{flag(name)} is a relative path, and this deployment {advice}")
    try:
        yield
    except MissingError as error:
        raise InputError(f"{error} This deployment {advice}") from None


def _run(definition: Definition[Any], options: JobOptions) -> Result:
    for name in ("engine", "flow_runs", "task_runs"):
        logging.getLogger(f"prefect.{name}").addFilter(_without_needless_traceback)
    reporter = Reporter()
    with reporter.listening():
        result = definition.run(options, _task)
    reporter.report(result)
    return result


def _without_needless_traceback(record: logging.LogRecord) -> bool:
    """Bad input and a missed gate have a message that says it all."""
    if record.exc_info and isinstance(record.exc_info[1], InputError | GateError):
        record.exc_info = None
    return True


def _task(name: str, work: Callable[[], Any]) -> Any:
    """The manifest decides what is up to date, so Prefect neither caches nor sees the result."""
    results: list[Any] = []
    prefect.Task(
        lambda: results.append(work()),
        name=name,
        cache_policy=NO_CACHE,
        persist_result=False,
        retries=len(RETRY_DELAYS_SECONDS),
        retry_delay_seconds=list(map(float, RETRY_DELAYS_SECONDS)),
        retry_condition_fn=lambda task, run, state: isinstance(state.data, OSError),
    )()
    return results[0]
