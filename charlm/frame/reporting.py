"""Logs, progress and artifacts for the Prefect server. None of it can fail a job."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import prefect
from prefect import artifacts

from charlm.frame.definition import Result
from charlm.frame.summary import figures, plain
from charlm.runtime.progress import Advance, log, watching

PROGRESS_SECONDS = 3


class Reporter:
    """Lives inside a flow run. After the server's first failure it sends no more artifacts."""

    def __init__(self) -> None:
        self._logger = prefect.get_run_logger()
        self._has_failed = False

    def listening(self) -> AbstractContextManager[None]:
        return watching(self._progress, lambda level, text: self._logger.log(level, plain(text)))

    def report(self, result: Result) -> None:
        manifest = result.run.manifest
        self._logger.info(f"{result.headline}\n{figures(result.run)}")
        for note in result.notes:
            self._logger.warning(note)
        metrics = [{"metric": name, "value": json.dumps(v)} for name, v in manifest.metrics.items()]
        for name, rows in (("metrics", metrics), ("preview", manifest.preview)):
            key = f"{manifest.kind}-{name}".replace("_", "-")
            if rows:
                self._send(artifacts.create_table_artifact, rows, key, f"`{result.run.address}`")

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
