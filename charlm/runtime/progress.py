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


display: ContextVar[Display] = ContextVar("display", default=_silent)


def progress(description: str, total: int | None = None) -> AbstractContextManager[Advance]:
    """`with progress("Counting", 60) as advance:`, then `advance(1)` as work gets done."""
    return display.get()(description, total)
