"""Ending tasks that are under way. A thread cannot be interrupted, so long loops must ask."""

from collections.abc import Callable
from contextvars import ContextVar
from threading import Event

_signals: ContextVar[tuple[Event, ...]] = ContextVar("signals", default=())


class StoppedError(Exception):
    """Nobody waits for this task's result any more."""


def stop_if_asked() -> None:
    if any(signal.is_set() for signal in _signals.get()):
        raise StoppedError


def run_until[Result](stop: Event, work: Callable[[], Result]) -> Result:
    token = _signals.set((*_signals.get(), stop))
    try:
        stop_if_asked()
        return work()
    finally:
        _signals.reset(token)
