"""Progress of long steps. Silent unless whoever runs them installs a display."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

log = logging.getLogger("charlm")


@contextmanager
def _silent(description: str, total: int | None) -> Iterator[Advance]:
    yield lambda amount: None


_display: ContextVar[Display] = ContextVar("display", default=_silent)


def progress(description: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """`with progress("Counting", 60) as advance:`, then `advance(1)` as work gets done."""
    return _display.get()(description, total)


@contextmanager
def watching(display: Display, say: Callable[[int, str], None]) -> Iterator[None]:
    """Show progress on a display, and hand each log message to `say`, with its level."""
    level, handler, shown = log.level, logging.Handler(), _display.set(display)
    handler.emit = lambda record: say(record.levelno, record.getMessage())  # type: ignore[method-assign]
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        yield
    finally:
        _display.reset(shown)
        log.propagate = True
        log.setLevel(level)
        log.removeHandler(handler)
