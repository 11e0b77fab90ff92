"""Bytes in any encoding -> blocks of whole lines, in UTF-8 and ending in LF."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, pairwise
from typing import BinaryIO

import numpy as np
import polars as pl
import pyarrow as pa
import webencodings

from charlm.arrays.ragged import cut_strings, one_string
from charlm.sources.limits import UnreadableError, check_document
from charlm.sources.unpack.streams import peek

SMALL_BYTES = 32 << 10
"""Below this size the readers use plain Python, because every call to Polars has a price.

A file of 2 kB takes 55 µs instead of 380 as lines, 105 instead of 760 as paragraphs, 210 instead
of 870 as JSON Lines, and 310 instead of 880 as CSV.
"""

SAMPLE_BYTES = 256 << 10
"""The start of a file, from which its layout is judged."""

SPACE = " \t\n\r\v\f\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
"""Unicode's white space, which Polars strips. Python's own has four control characters more."""


@dataclass
class Block:
    data: bytes
    line: int
    """The number of its first line, from 1."""

    @cached_property
    def series(self) -> pl.Series:
        """The whole block as one string."""
        return pl.Series("text", one_string(self.data))

    @cached_property
    def line_ends(self) -> np.ndarray:
        return np.flatnonzero(np.frombuffer(self.data, np.uint8) == ord("\n"))

    @property
    def line_count(self) -> int:
        return len(self.line_ends)

    def is_valid(self) -> bool:
        try:
            if not self.data.isascii():
                one_string(self.data).validate(full=True)
        except pa.ArrowInvalid:
            return False
        return True

    def every_line(self) -> pl.DataFrame:
        """The `row` and `text` of each."""
        return self._lines_at(np.arange(self.line_count))

    def lines(self) -> pl.DataFrame:
        """Those that are not blank."""
        last = np.frombuffer(self.data, np.uint8).take(self.line_ends - 1)
        filled = np.flatnonzero(last != ord("\n"))
        lines = self._lines_at(filled)
        # Most lines show by their last byte that they are not blank.
        unsure = np.flatnonzero(last.take(filled).view(np.int8) <= ord(" "))
        blank = unsure[~lines["text"].gather(unsure).str.contains(r"\S").to_numpy()]
        return lines[np.delete(np.arange(len(filled)), blank)] if len(blank) else lines

    def _lines_at(self, numbers: np.ndarray) -> pl.DataFrame:
        # Line, what lies between, line, what lies between …, of which every other is kept.
        cuts = np.zeros(2 * len(numbers) + 1, np.int64)
        cuts[1::2] = np.r_[0, self.line_ends + 1].take(numbers)
        cuts[2::2] = self.line_ends.take(numbers)
        lines = pl.Series("text", cut_strings(self.data, cuts)).gather_every(2, offset=1)
        return pl.DataFrame([pl.Series("row", numbers + self.line), lines])

    def stripped_lines(self, space: str | None = None) -> pl.DataFrame:
        """Those that are not blank, without the `space` around them."""
        rows, texts = self.every_line()
        texts = texts.str.strip_chars(space)
        return pl.DataFrame([rows, texts]).filter(texts != "")

    def without_bad_lines(self) -> tuple[Block, int]:
        """The block with its lines that are not UTF-8 left blank, and how many there were."""
        if self.is_valid():
            return self, 0
        lines = self.data.split(b"\n")
        kept = [line if line.decode(errors="ignore").encode() == line else b"" for line in lines]
        return Block(b"\n".join(kept), self.line), kept.count(b"") - lines.count(b"")


def read_blocks(
    stream: BinaryIO, name: str, encoding: str, size: int, *, lenient: bool = False
) -> Iterator[Block]:
    """Blocks of about `size` bytes. If `lenient`, they may hold bytes that are not UTF-8."""
    return blocks_of(as_utf8(stream, name, encoding, size), name, lenient=lenient)


def blocks_of(chunks: Iterator[bytes], name: str, *, lenient: bool) -> Iterator[Block]:
    line = 1
    for data in _whole_lines(_with_lf(chunks), name):
        block = Block(data.removeprefix(codecs.BOM_UTF8) if line == 1 else data, line)
        if line == 1:
            _refuse_binary(block.data[:4096], name)
        if not lenient and not block.is_valid():
            raise _not_utf8(block, name)
        yield block
        line += block.line_count


def with_sample(
    blocks: Iterator[Block], at_most: int | None = 4 * SAMPLE_BYTES
) -> tuple[str, Iterator[Block]]:
    """The file's first lines, the same for any size of block; and all the blocks again."""
    held: list[Block] = []
    size = 0
    for block in blocks:
        held.append(block)
        if (size := size + len(block.data)) >= SAMPLE_BYTES:
            break
    start = b"".join([block.data[:at_most] for block in held])
    sample = start[: start.find(b"\n", SAMPLE_BYTES - 1) + 1 or None][:at_most]
    return sample.decode(errors="replace"), chain(held, blocks)


def as_utf8(stream: BinaryIO, name: str, encoding: str, size: int) -> Iterator[bytes]:
    asked = webencodings.Encoding(encoding, codecs.lookup(encoding))
    codec = asked.codec_info
    if not codec.name.startswith("utf-32"):  # Its byte order mark starts like UTF-16's.
        codec = webencodings.decode(peek(stream)[:4], asked)[1].codec_info
    chunks = iter(partial(stream.read, max(size, 4)), b"")
    return chunks if codec.name == "utf-8" else map(str.encode, decoded(chunks, codec.name, name))


def decoded(chunks: Iterator[bytes], encoding: str, name: str) -> Iterator[str]:
    try:
        yield from codecs.iterdecode(chunks, encoding)
    except UnicodeError as error:
        cause = getattr(error, "reason", error)
        raise UnreadableError(
            f"{name}: not {encoding} ({cause}). Give the file's encoding with --encoding."
        ) from None


def _with_lf(chunks: Iterator[bytes]) -> Iterator[bytes]:
    after_cr = False
    for chunk in chunks:
        if after_cr:
            chunk = chunk.removeprefix(b"\n")
        after_cr = chunk.endswith(b"\r")
        yield chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in chunk else chunk


def _whole_lines(chunks: Iterator[bytes], name: str) -> Iterator[bytes]:
    started: list[bytes] = []
    size = 0
    for chunk, following in pairwise(chain(filter(None, chunks), [b""])):
        end = chunk.find(b"\n")
        check_document(size + (end if end >= 0 else len(chunk)), name)
        if not following:
            yield b"".join([*started, chunk, b"" if chunk.endswith(b"\n") else b"\n"])
        elif end < 0:
            started.append(chunk)
            size += len(chunk)
        else:
            cut = chunk.rfind(b"\n") + 1
            yield b"".join([*started, memoryview(chunk)[:cut]])
            started, size = [chunk[cut:]], len(chunk) - cut


def _refuse_binary(start: bytes, name: str) -> None:
    # NUL is valid UTF-8, so nothing else would stop these.
    if b"\0" in start and start.count(b"\0") > max(2, len(start) * 0.4):
        raise UnreadableError(
            f"{name}: not text, as it is full of NUL bytes. If it is UTF-16 without a byte order "
            "mark, try --encoding utf-16-le."
        )


def _not_utf8(block: Block, name: str) -> UnreadableError:
    at = 0
    try:
        block.data.decode()
    except UnicodeDecodeError as error:
        at = error.start
    line = block.line + block.data.count(b"\n", 0, at)
    return UnreadableError(
        f"{name}, line {line}: not UTF-8 (byte {block.data[at]:#04x}). If Excel or Windows saved "
        "it, try --encoding windows-1252."
    )
