"""Ctrl-C and SIGTERM end a command within two seconds, with one line.

The job gets a moment to clear up. Then the process ends whatever it is doing, which is safe, since
a store outlasts `kill -9` too.
"""

import os
import signal
import socket
import sys
import time
from threading import Event, Thread
from typing import NoReturn

GRACE_SECONDS = 1.2
_SIGNALS = (signal.SIGINT, signal.SIGTERM)

interrupted = Event()


def exit_at_once_on_signals() -> None:
    """While libraries load, there is nothing to clear up."""
    for number in _SIGNALS:
        signal.signal(number, lambda *_: exit_interrupted())


def unwind_on_signals() -> None:
    """Raise `KeyboardInterrupt`, and watch from a thread in case the main one is in native code."""
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.fileno())

    def watch(_keep_open: socket.socket) -> None:
        while receiver.recv(1)[0] not in _SIGNALS:
            pass
        interrupted.set()
        time.sleep(GRACE_SECONDS)
        exit_interrupted()

    def unwind(*_: object) -> NoReturn:
        interrupted.set()
        raise KeyboardInterrupt

    Thread(target=watch, args=[sender], daemon=True).start()
    for number in _SIGNALS:
        signal.signal(number, unwind)


def exit_interrupted() -> NoReturn:
    # A progress bar hides the cursor.
    show_cursor = b"\x1b[?25h\n" if sys.stderr.isatty() else b""
    os.write(2, show_cursor + b"charlm: Interrupted.\n")
    os._exit(1)
