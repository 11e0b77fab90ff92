"""Byte streams: decompression, with damage and excess turned into our own errors."""

import io
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, BinaryIO, cast

from charlm.errors import InputError, is_from_s3_client
from charlm.sources import limits
from charlm.sources.limits import Expansion, UnreadableError

# Content decides, not the name: downloads often have no suffix, or were unpacked on the way.
_COMPRESSION = re.compile(
    rb"(?P<gz>\x1f\x8b)|(?P<bz2>BZh[1-9](1AY&SY|\x17rE8P\x90))|(?P<xz>\xfd7zXZ\0)"
    rb"|(?P<zst>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"
)
_BUFFER_BYTES = 64 << 10


def peek(stream: BinaryIO) -> bytes:
    """The next few thousand bytes, which stay unread."""
    return cast(io.BufferedReader, stream).peek(_BUFFER_BYTES)


@contextmanager
def damage_reported(name: str, kind: str) -> Iterator[None]:
    """Blame the file for what a decoder raises. Each library has errors of its own."""
    try:
        yield
    except InputError, MemoryError, ImportError:
        raise
    except BaseException as error:
        if not _is_damage(error):
            raise
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        raise UnreadableError(
            f"{name}: the {kind} is cut off or damaged ({cause}). Get a whole copy, or pass over "
            "it with --skip-bad."
        ) from None


def _is_damage(error: BaseException) -> bool:
    if not isinstance(error, Exception):
        return type(error).__name__ == "PanicException"  # From a library written in Rust.
    # A damaged zip file can ask for a seek to a negative position, which is EINVAL.
    failed_call = isinstance(error, OSError) and error.errno not in (None, 22)
    network = is_from_s3_client(error) or isinstance(error, ConnectionError | TimeoutError)
    return not failed_call and not network


class _Unpacked(io.RawIOBase):
    def __init__(
        self, stream: IO[bytes] | io.BufferedIOBase, name: str, expansion: Expansion | None
    ) -> None:
        self._stream, self._name, self._expansion = stream, name, expansion

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with damage_reported(self._name, "compressed data"):
            data = self._stream.read(min(len(buffer), limits.MIB))
        if self._expansion:
            self._expansion.add(len(data))
        buffer[: len(data)] = data
        return len(data)


def unpacked(
    stream: IO[bytes] | io.BufferedIOBase, name: str, expansion: Expansion | None
) -> BinaryIO:
    """A decoder's output, counted against the limit."""
    return io.BufferedReader(_Unpacked(stream, name, expansion), _BUFFER_BYTES)


def decompress(stream: BinaryIO, name: str, expansion: Expansion) -> BinaryIO:
    """The stream without its layers of gzip, bzip2, xz or zstd, if it has any."""
    for _ in range(limits.NESTING + 1):
        match = _COMPRESSION.match(peek(stream))
        if not match:
            return stream
        from xopen import xopen

        stream = unpacked(xopen(stream, "rb", threads=0, format=match.lastgroup), name, expansion)
    raise too_deep(name)


def too_deep(name: str) -> UnreadableError:
    return UnreadableError(
        f"{name}: packed deeper than the limit of {limits.NESTING} layers. Unpack it first."
    )


@contextmanager
def seekable(stream: BinaryIO) -> Iterator[BinaryIO]:
    """Zip and Parquet are read from the end, so unpacked ones go through a temporary file."""
    if stream.seekable():
        yield stream
        return
    from tempfile import TemporaryFile

    with TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy, limits.MIB)
        copy.seek(0)
        yield cast(BinaryIO, copy)


def drain(stream: IO[bytes]) -> None:
    while stream.read(limits.MIB):
        pass
