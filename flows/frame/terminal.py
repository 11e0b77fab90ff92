"""Progress on stderr: bars in a terminal, plain lines in a log."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from charlm.progress import Advance, display, log
from flows.frame.summary import plain


class _ToStderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, because a progress bar stands in for stderr while it shows.
        print(plain(record.getMessage()), file=sys.stderr)


def show_progress() -> None:
    log.addHandler(_ToStderr())
    log.setLevel(logging.INFO)
    log.propagate = False
    display.set(_bar if sys.stderr.isatty() else _line)


@contextmanager
def _line(description: str, total: int | None) -> Iterator[Advance]:
    log.info(f"{description} …")
    yield lambda amount: None


@contextmanager
def _bar(description: str, total: int | None) -> Iterator[Advance]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        task = bars.add_task(escape(plain(description)), total=total)
        yield lambda amount: bars.advance(task, amount)
