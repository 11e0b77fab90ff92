"""Runs of Chinese, Japanese, Thai and the like -> their words, by ICU's dictionaries.

ICU holds Python's lock while it works. So that all cores can, a long text goes to a process of its
own, which runs this file and therefore imports nothing large.
"""

import subprocess
import sys

WORTH_A_PROCESS_BYTES = 300_000
"""Starting one takes 20 ms, in which ICU gets through about this much."""


def with_spaces(text: bytes) -> bytes:
    """UTF-8 with a space between any two words, and around each line break."""
    if len(text) < WORTH_A_PROCESS_BYTES:
        return _here(text)
    # `-P` keeps this folder's modules from hiding others of their names.
    command = [sys.executable, "-P", __file__]
    done = subprocess.run(command, input=text, capture_output=True, start_new_session=True)
    if done.returncode:
        raise RuntimeError(f"ICU failed: {done.stderr.decode(errors='replace')[-500:]}")
    return done.stdout


def _here(text: bytes) -> bytes:
    from icu4py.breakers import WordBreaker

    return " ".join(WordBreaker(text.decode(), "")).encode()


if __name__ == "__main__":
    lines = iter(lambda: b"".join(sys.stdin.buffer.readlines(1 << 16)), b"")
    sys.stdout.buffer.write(b" ".join(map(_here, lines)))
