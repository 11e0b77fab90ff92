"""Logs, progress and artifacts for the Prefect server. None of it can fail a job."""

import json
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import prefect
from prefect import artifacts

from charlm.frame.definition import Result
from charlm.frame.summary import figures, plain
from charlm.runtime.progress import Advance, display, log

PROGRESS_SECONDS = 3


class Reporter:
    """Lives inside a flow run. After the server's first failure it sends no more artifacts."""

    def __init__(self) -> None:
        self._logger = prefect.get_run_logger()
        self._has_failed = False

    @contextmanager
    def listening(self) -> Iterator[None]:
        level, handler = log.level, logging.Handler()
        handler.emit = lambda record: self._logger.log(record.levelno, plain(record.getMessage()))  # type: ignore[method-assign]
        log.addHandler(handler)
        log.setLevel(logging.INFO)
        log.propagate = False
        shown = display.set(self._progress)
        try:
            yield
        finally:
            display.reset(shown)
            log.propagate = True
            log.setLevel(level)
            log.removeHandler(handler)

    def report(self, result: Result) -> None:
        manifest = result.run.manifest
        title = f"{manifest.kind}/{manifest.dataset}, run {manifest.run}"
        state = "Up to date:" if result.reused else "Published"
        self._logger.info(f"{state} {title}\n{figures(result.run)}")
        for note in result.notes:
            self._logger.warning(note)
        key = manifest.kind.replace("_", "-")
        metrics = [{"metric": name, "value": json.dumps(v)} for name, v in manifest.metrics.items()]
        self._send(artifacts.create_table_artifact, metrics, f"{key}-metrics", f"`{title}`")
        if manifest.preview:
            self._send(
                artifacts.create_table_artifact, manifest.preview, f"{key}-preview", f"`{title}`"
            )

    def _send(self, call: Callable[..., Any], *arguments: Any) -> Any:
        if self._has_failed:
            return None
        try:
            return call(*arguments)
        except Exception as error:
            self._has_failed = True
            self._logger.warning(f"Prefect took no artifact ({cause_of(error)}). The job goes on.")
            return None

    @contextmanager
    def _progress(self, description: str, total: int | None) -> Iterator[Advance]:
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
                    create = artifacts.create_progress_artifact
                    artifact = self._send(create, percent, None, f"`{description}`")
                else:
                    self._send(artifacts.update_progress_artifact, artifact, percent)

        yield advance
        if artifact is not None:
            self._send(artifacts.update_progress_artifact, artifact, 100.0)


def cause_of(error: BaseException) -> str:
    """In a few words, and without the server's address, which may hold a password."""
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status:
        return f"the server answered {status}"
    return cause_of(error.__cause__) if error.__cause__ else "the server cannot be reached"
