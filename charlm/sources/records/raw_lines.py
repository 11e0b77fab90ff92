"""A file's lines with the ends that they had, which blocks make all alike."""

import codecs
from collections.abc import Iterator


class RawLines:
    def __init__(self) -> None:
        self.mark = b""
        """The byte order mark, if the file has one."""
        self._lines: list[bytes] = []
        self._first = 1
        self._unfinished: list[bytes] = []

    def noting(self, chunks: Iterator[bytes]) -> Iterator[bytes]:
        """The same chunks. Their lines can be had once the next chunk, or the end, is reached."""
        for chunk in chunks:
            self._unfinished.append(chunk)
            if b"\n" in chunk or b"\r" in chunk:
                self._split()
                if not self._lines[-1].endswith(b"\n"):  # After a CR, an LF may still come.
                    self._unfinished.append(self._lines.pop())
            yield chunk
        self._split()

    def between(self, start: int, stop: int) -> list[bytes]:
        """Lines count from 1."""
        return self._lines[start - self._first : stop - self._first]

    def forget(self, before: int) -> None:
        del self._lines[: before - self._first]
        self._first = before

    def _split(self) -> None:
        data = b"".join(self._unfinished)
        if self._first == 1 and not self._lines and data.startswith(codecs.BOM_UTF8):
            self.mark, data = codecs.BOM_UTF8, data.removeprefix(codecs.BOM_UTF8)
        self._lines += data.splitlines(keepends=True)
        self._unfinished.clear()
