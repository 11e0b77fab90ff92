"""Progress on stderr: bars in a terminal, plain lines in a log."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from charlm.frame.summary import plain
from charlm.runtime.progress import Advance, log, watching

FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 2.0, 60.0


def progress_on_stderr() -> AbstractContextManager[None]:
    display = _bar if sys.stderr.isatty() else _line
    # A progress bar stands in for stderr while it shows, so that is looked up each time.
    return watching(display, lambda level, text: print(plain(text), file=sys.stderr))


@contextmanager
def _line(description: str, total: int | None) -> Iterator[Advance]:
    """A line at the start, and then ever more rarely."""
    log.info(f"{description} …")
    done, pause = 0, FIRST_PAUSE_SECONDS
    due = time.monotonic() + pause

    def advance(amount: int) -> None:
        nonlocal done, pause, due
        done += amount
        if total and time.monotonic() >= due:
            pause = min(1.5 * pause, LONGEST_PAUSE_SECONDS)
            due = time.monotonic() + pause
            log.info(f"{description}: {min(1, done / total):.1%} …")

    yield advance


@contextmanager
def _bar(description: str, total: int | None) -> Iterator[Advance]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        task = bars.add_task(escape(plain(description)), total=total)
        yield lambda amount: bars.advance(task, amount)
