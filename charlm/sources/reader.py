"""A file -> batches of documents, through its compression and archives."""

import io
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import BinaryIO

import polars as pl

from charlm.runtime.progress import log
from charlm.sources import limits
from charlm.sources.batch import Batch, no_documents, regroup
from charlm.sources.formats.choosing import choose_format, doubting, reader_for
from charlm.sources.formats.kinds import NEVER_TEXT, as_text, kind_of, not_text
from charlm.sources.formats.prose.paragraphs import unwrapped_cell
from charlm.sources.limits import MIB, Expansion, UnreadableError
from charlm.sources.locate.addresses import BUILTIN_CORPORA
from charlm.sources.locate.local import open_local
from charlm.sources.options import ReadOptions, Request, TextOptions
from charlm.sources.records.originals import Originals
from charlm.sources.selecting import selected
from charlm.sources.source import Source, SourceFile
from charlm.sources.unpack import archives
from charlm.sources.unpack.blocks import Block, read_blocks
from charlm.sources.unpack.streams import decompress, drain, peek, seekable, too_deep


def read(
    file: SourceFile,
    options: TextOptions,
    *,
    default_column: str = "text",
    reserved: Collection[str] = (),
    batch_bytes: int = 4 * MIB,
    whole: bool = False,
) -> Iterator[Batch]:
    """The file's documents in order, in one or more batches that are the same on every call."""
    request = Request(options, default_column, reserved, batch_bytes, file.is_alone, whole)
    batches = _without_bad_files(file, request) if options.skip_bad else _Pass(file, request).run()
    if options.where:
        batches = (selected(batch, request) for batch in batches)
    return regroup(batches, batch_bytes)


@contextmanager
def open_text(source: Source, encoding: str, wanted: str) -> Iterator[Iterator[Block]]:
    """A source of one text file, decompressed. Anything else is refused, for what is `wanted`."""
    ReadOptions.parse(encoding=encoding)
    if len(source.files) > 1:
        raise UnreadableError(f"{source.address} holds {len(source.files)} files. Name one.")
    file = source.files[0]
    with _open_raw(file) as packed:
        stream = decompress(packed, file.name, _expansion(file))
        start = peek(stream)
        is_archive = archives.is_zip(start) or archives.is_tar(start)
        kind = "an archive or workbook" if is_archive else kind_of(start, as_text(start))
        if is_archive or kind in NEVER_TEXT:
            raise UnreadableError(f"{file.name} is {kind}. Give {wanted}.")
        yield read_blocks(stream, file.name, encoding, 4 * MIB)


def lines_of(source: Source, encoding: str, option: str, noun: str) -> list[str]:
    """Of the file that an option names, with one of something on each line."""
    with open_text(source, encoding, f"a text file with a {noun} on each line") as blocks:
        lines = [line for block in blocks for line in block.lines()["text"]]
    if not lines:
        raise UnreadableError(f"{option}: {source.address} holds no {noun}s.")
    return lines


def _open_raw(file: SourceFile) -> AbstractContextManager[BinaryIO]:
    if file.content is not None:
        return io.BufferedReader(io.BytesIO(file.content), MIB // 16)
    if file.location.startswith("s3://"):
        from charlm.sources.locate.s3 import open_object

        return open_object(file)
    return open_local(file)


def _expansion(file: SourceFile) -> Expansion:
    def look_ahead() -> None:
        with suppress(UnreadableError):  # The reading itself will meet any damage.
            for _ in _Pass(file, None).run():
                pass

    return Expansion(file.name, file.size, look_ahead)


def _without_bad_files(file: SourceFile, request: Request) -> Iterable[Batch]:
    """A file counts whole or not at all, so a trial comes first. A small one is read only once."""
    trial = _Pass(file, request)
    held: list[Batch] = []
    size = 0
    for batch in trial.run():
        size += batch.size
        if size <= 2 * request.batch_bytes:
            held.append(batch)
    if size <= 2 * request.batch_bytes and not trial.failed:
        yield from held
    else:
        yield from _Pass(file, request, known_bad=trial.failed).run()


def _read_as(format: str, stream: BinaryIO, name: str, request: Request) -> Iterator[Batch]:
    for batch in reader_for(format)(stream, name, request):
        if request.whole and len(batch.rows) and not batch.originals:  # The rows are all there is.
            fields = batch.rows.drop("source", "row").to_arrow()
            batch.originals = [Originals(name, format, fields)]
        yield batch


def _in_format(
    format: str, stream: BinaryIO, name: str, request: Request, depth: int
) -> Iterator[Batch]:
    request = replace(request, is_alone=False) if depth else request
    batches = _read_as(format, stream, name, request)
    if request.options.unwrap != "yes" or format in ("text", "html"):
        yield from batches
        return
    for batch in batches:
        texts = pl.Series("text", list(map(unwrapped_cell, batch.rows["text"])), pl.String)
        yield replace(batch, rows=batch.rows.with_columns(texts))
    yield no_documents(unwrapped_files=1)


@dataclass
class _Pass:
    """One reading of a file and its members. Without a request, they are only unpacked."""

    file: SourceFile
    request: Request | None
    known_bad: set[str] | None = None
    """What a trial found unreadable; None if there has been no trial."""
    failed: set[str] = field(default_factory=set)

    def run(self) -> Iterator[Batch]:
        file = self.file
        self.expansion = _expansion(file) if self.request else Expansion(file.name, file.size)
        return self._attempt(file.name, self._whole_file)

    def _attempt(self, name: str, batches: Callable[[], Iterator[Batch]]) -> Iterator[Batch]:
        if self.known_bad and name in self.known_bad:
            yield no_documents(bad_files=1)
            return
        try:
            yield from batches()
        except UnreadableError as error:
            if self.request and (self.known_bad is not None or not self.request.options.skip_bad):
                raise
            self.failed.add(name)
            if self.request:
                log.warning("Skipped: %s", error)

    def _whole_file(self) -> Iterator[Batch]:
        file = self.file
        with _open_raw(file) as stream:
            if self.request and file.format in BUILTIN_CORPORA:
                yield from _read_as(file.format, stream, file.name, self.request)
            else:
                yield from self._content(lambda: stream, file.name, 0)

    def _content(self, opened: Callable[[], BinaryIO], name: str, depth: int) -> Iterator[Batch]:
        if depth > limits.NESTING:
            raise too_deep(name)
        stream = decompress(opened(), name, self.expansion)
        start = peek(stream)
        if archives.is_zip(start):
            yield from self._zip(stream, name, depth)
        elif archives.is_tar(start):
            yield from self._members(archives.tar_members(stream, name, self.expansion), depth)
        elif self.request:
            format = choose_format(stream, name, None if depth else self.file.format, self.request)
            with doubting(format, name, self.request):
                yield from _in_format(format, stream, name, self.request, depth)
        else:
            drain(stream)

    def _zip(self, packed: BinaryIO, name: str, depth: int) -> Iterator[Batch]:
        with seekable(packed) as stream, archives.open_zip(stream, name, self.expansion) as archive:
            names = set(archive.namelist())
            if self.request and "xl/workbook.xml" in names:
                yield from _in_format("xlsx", stream, name, self.request, depth)
            elif "[Content_Types].xml" in names or {"mimetype", "content.xml"} <= names:
                raise not_text(name, "a word processor's or other office document")
            else:
                yield from self._members(archives.zip_members(archive, name, self.expansion), depth)

    def _members(self, members: Iterator[archives.Member], depth: int) -> Iterator[Batch]:
        for name, opened in members:
            if opened:
                yield from self._attempt(name, partial(self._content, opened, name, depth + 1))
            else:
                yield no_documents(skipped_files=1)
