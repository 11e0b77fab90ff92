"""A flow under Prefect: flat parameters, a task for each step, logs and artifacts."""

import inspect
import json
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin

import prefect
from prefect import artifacts, runtime
from prefect.cache_policies import NO_CACHE
from pydantic import Field
from pydantic.fields import FieldInfo

from charlm.errors import InputError
from charlm.job import JobOptions
from charlm.names.lists import is_builtin
from charlm.options import flag
from charlm.progress import Advance, display, log
from charlm.sources import is_relative
from charlm.store.paths import output_root
from flows.frame.definition import Definition, Result
from flows.frame.summary import figures, plain

RETRY_DELAYS_SECONDS = [2, 20]
PROGRESS_SECONDS = 3


def prefect_flow(definition: Definition[Any]) -> prefect.Flow[..., Any]:
    """A flow that takes the options as keywords, and returns its run's manifest."""

    def run(**parameters: Any) -> dict[str, Any]:
        fields = definition.options.model_fields
        given = {name: value for name, value in parameters.items() if value != fields[name].default}
        options = definition.options.parse(**{n: _as_typed(v, fields[n]) for n, v in given.items()})
        _refuse_temporary_folder(options)
        return json.loads(_run(definition, options).run.manifest.to_json())

    parameters = [_parameter(*field) for field in definition.options.model_fields.items()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__name__ = run.__qualname__ = definition.name
    run.__module__ = definition.build.__module__
    return _flow(definition, run)


def run_orchestrated(definition: Definition[Any], options: JobOptions) -> Result:
    """For a command. Its options stay out of Prefect's records: an address may hold a secret."""
    results: list[Result] = []
    _flow(definition, lambda: results.append(_run(definition, options)))()
    return results[0]


def _flow(definition: Definition[Any], function: Callable[..., Any]) -> prefect.Flow[..., Any]:
    name = definition.name.replace("_", "-")
    return prefect.Flow(
        function,
        name=name,
        description=definition.purpose,
        validate_parameters=False,
        persist_result=False,
    )


def _parameter(name: str, declared: FieldInfo) -> inspect.Parameter:
    """`--param` parses JSON, so 2024 must pass for text, and one value for a list of them."""
    kind: Any = declared.annotation
    kinds = (kind, *get_args(kind))
    if get_origin(kind) is list:
        kind = kind | get_args(kind)[0]
    if str in kinds:
        annotation: Any = Annotated[kind | int | float, Field(description=declared.description)]
    else:
        bounds = [rule for rule in declared.metadata if get_origin(declared.annotation) is not list]
        annotation = Annotated[kind, *bounds, Field(description=declared.description)]
    default = inspect.Parameter.empty if declared.is_required() else declared.default
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


def _as_typed(value: Any, declared: FieldInfo) -> Any:
    if get_origin(declared.annotation) is list and not isinstance(value, list | tuple):
        return [value]
    return str(value) if isinstance(value, Path) else value


def _refuse_temporary_folder(options: JobOptions) -> None:
    """Without `working_dir`, a worker runs a deployment in a folder that it then deletes."""
    here = Path.cwd()
    temporary = any(
        p.name.startswith("tmp") and p.name.endswith("prefect") for p in (here, *here.parents)
    )
    if not (temporary and runtime.deployment.id):
        return
    relative = ["out"] if output_root(options.out).is_relative_to(here) else []
    for name in ("corpus", "reference", "names", "exclude", "export"):
        value = getattr(options, name, None) or []
        addresses = [value] if isinstance(value, str) else value
        relative += [
            name for address in addresses if is_relative(address) and not is_builtin(address)
        ]
    if relative:
        raise InputError(
            f"{flag(relative[0])} is a relative path, and this deployment runs in a temporary "
            "folder. Give an absolute path, or set the job variable working_dir."
        )


def _run(definition: Definition[Any], options: JobOptions) -> Result:
    with _reporting():
        result = definition.run(options, _task)
    manifest = result.run.manifest
    title = f"{manifest.kind}/{manifest.dataset}, run {manifest.run}"
    logger = prefect.get_run_logger()
    logger.info(f"{'Up to date:' if result.reused else 'Published'} {title}\n{figures(result.run)}")
    for note in result.notes:
        logger.warning(note)
    key = manifest.kind.replace("_", "-")
    metrics = [{"metric": name, "value": json.dumps(v)} for name, v in manifest.metrics.items()]
    artifacts.create_table_artifact(metrics, f"{key}-metrics", f"`{title}`")
    if manifest.preview:
        artifacts.create_table_artifact(manifest.preview, f"{key}-preview", f"`{title}`")
    return result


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


@contextmanager
def _reporting() -> Iterator[None]:
    logger, level = prefect.get_run_logger(), log.level
    handler = logging.Handler()
    handler.emit = lambda record: logger.log(record.levelno, plain(record.getMessage()))  # type: ignore[method-assign]
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    shown = display.set(_progress_artifact)
    try:
        yield
    finally:
        display.reset(shown)
        log.propagate = True
        log.setLevel(level)
        log.removeHandler(handler)


@contextmanager
def _progress_artifact(description: str, total: int | None) -> Iterator[Advance]:
    """Only a step that lasts a few seconds is worth the calls to the server."""
    log.info(description)
    done, reported = 0, time.monotonic()
    artifact: Any = None

    def advance(amount: int) -> None:
        nonlocal done, reported, artifact
        done += amount
        if total and time.monotonic() - reported >= PROGRESS_SECONDS:
            reported, percent = time.monotonic(), min(100.0, 100 * done / total)
            if artifact is None:
                artifact = artifacts.create_progress_artifact(
                    percent, description=f"`{description}`"
                )
            else:
                artifacts.update_progress_artifact(artifact, percent)

    yield advance
    if artifact is not None:
        artifacts.update_progress_artifact(artifact, 100.0)
