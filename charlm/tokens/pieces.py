"""Files -> pieces -> loads: the units in which text is read, reused and handed to a task.

A piece is a batch of one file's documents. Its bounds depend on the file alone, never on the
budget or on other files, so a later run can recognise it. A load is enough pieces for one task.
"""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from hashlib import sha256
from itertools import chain, islice, pairwise, repeat
from operator import itemgetter

import numpy as np
import polars as pl

from charlm.runtime.interleaving import interleaved
from charlm.runtime.memory import SMALLEST_SHARE
from charlm.runtime.progress import Advance, progress
from charlm.runtime.workers import Workers
from charlm.sources import Batch, SourceFile, fetched_ahead, read
from charlm.sources.filenames import is_packed
from charlm.sources.limits import DOCUMENT_BYTES
from charlm.store.run import digest
from charlm.tokens.options import Reading

PIECE_BYTES = 1 << 20
LARGEST_PIECES = 4
"""Only a single document makes a piece of more than this many `PIECE_BYTES`."""
READING_EXPANSION = 10
MOST_ROOTS_TRIED = 100
LARGEST_LOAD_BYTES = 8 << 20
BYTES_PER_FILE = 1200
MOST_PIECES_IN_A_LOAD = 2000


@dataclass(frozen=True)
class Piece:
    file: str
    """Stands for the file's name and content, and the options that it was read with."""
    number: int
    last: bool
    batch: Batch
    first: int = 0
    """How many documents of its file come before it."""

    @cached_property
    def size(self) -> int:
        return self.batch.size


Load = list[Piece]


def file_keys(files: Iterable[SourceFile], reading: Reading) -> list[str]:
    options = reading.options.model_dump(exclude={"sha256"})
    settings = digest(options, reading.tokenizer.as_data(), reading.purpose, PIECE_BYTES)
    identities = (ascii((settings, file.name, file.content_hash, file.format)) for file in files)
    return [sha256(identity.encode()).hexdigest()[:32] for identity in identities]


def beside_files(workers: Workers, files: int) -> Workers:
    return workers.beside(files * BYTES_PER_FILE, "The list of files", "join small files")


def long_document_bytes(size: int, expansion: int) -> int:
    """The memory that a task takes for it, while the next long one may be being read."""
    return size * (expansion + READING_EXPANSION)


def rows_of(load: Load) -> pl.DataFrame:
    return pl.concat([piece.batch.rows for piece in load], how="diagonal_relaxed", rechunk=True)


def map_loads[Result](
    title: str,
    task: Callable[[Load], Result],
    files: list[SourceFile],
    reading: Reading,
    workers: Workers,
    expansion: int,
    done: Container[tuple[str, int]] = (),
) -> list[Result]:
    """Read files and run a task on each load, in input order, leaving out the pieces `done`.

    `expansion` is the memory that the task takes for each byte of text.
    """
    cluster = workers.cluster
    # One file of each source stands for the others there.
    roots = {file.location.removesuffix(file.name.split("/", 2)[-1]): file for file in files}
    samples = [*files[:1], *islice(roots.values(), MOST_ROOTS_TRIED), *files[-1:]]
    if cluster and files and cluster.can_read([file.location for file in samples]):
        work = partial(_map_here, task, reading, workers.here(1), expansion, done, lambda _: None)
        return [
            result for results in workers.map(title, work, _bundles(files)) for result in results
        ]
    with progress(title, sum(file.size for file in files)) as advance:
        return _map_here(task, reading, workers, expansion, done, advance, files)


def _map_here[Result](
    task: Callable[[Load], Result],
    reading: Reading,
    workers: Workers,
    expansion: int,
    done: Container[tuple[str, int]],
    advance: Advance,
    files: list[SourceFile],
) -> list[Result]:
    def checked_size(piece: Piece) -> int:
        size = piece.size
        if size > LARGEST_PIECES * PIECE_BYTES:
            rows = piece.batch.rows
            needed = long_document_bytes(int(rows["text"].str.len_bytes().sum()), expansion)
            workers.require(needed, f"A very long document in {rows['source'][0]}")
        return size

    def is_heavy(load: Load) -> bool:
        return load[0].size * expansion > max(workers.share, SMALLEST_SHARE)

    total = sum(file.size for file in files)
    evenly = max(PIECE_BYTES, total // (2 * workers.threads))
    # Text in which no word repeats takes twice the usual memory.
    size = min(LARGEST_LOAD_BYTES, workers.share // (2 * expansion), evenly)

    def loads_of(bundle: list[SourceFile]) -> Iterator[Load]:
        pieces = (p for p in _pieces(bundle, reading, advance) if (p.file, p.number) not in done)
        return packed(pieces, checked_size, size)

    loads = _side_by_side(loads_of, files, workers)
    results = workers.stream(lambda n: (n[0], task(n[1])), loads, lambda n: is_heavy(n[1]))
    return [result for _, result in sorted(results, key=itemgetter(0))]


def _side_by_side(
    loads_of: Callable[[list[SourceFile]], Iterator[Load]],
    files: list[SourceFile],
    workers: Workers,
) -> Iterator[tuple[int, Load]]:
    """Loads, each with its bundle's number. One thread can unpack too little to feed the others."""
    readers = workers.at_most(DOCUMENT_BYTES * READING_EXPANSION).threads
    bundles = _bundles(files)
    if readers > 1 and len(bundles) > 1 and any(is_packed(file.name) for file in files):
        return interleaved(map(loads_of, bundles), readers)
    return zip(repeat(0), loads_of(files))


def _bundles(files: list[SourceFile]) -> list[list[SourceFile]]:
    return list(packed(files, lambda file: file.size, LARGEST_LOAD_BYTES))


def batches_of(file: SourceFile, reading: Reading) -> Iterator[Batch]:
    reserved, whole = reading.reserved, reading.whole
    return read(file, reading.options, reserved=reserved, batch_bytes=PIECE_BYTES, whole=whole)


def _cut(batch: Batch) -> Iterator[Batch]:
    """Short lines make many rows, each with its file's name; and a long document stands alone."""
    rows = batch.rows
    if rows.height < 2 or batch.size <= LARGEST_PIECES * PIECE_BYTES:
        yield batch
        return
    texts = rows["text"].str.len_bytes().fill_null(0).to_numpy()
    sizes = texts + (batch.size - int(texts.sum())) // rows.height
    long = np.flatnonzero(texts > PIECE_BYTES)
    evenly = np.flatnonzero(np.diff(np.cumsum(sizes) // PIECE_BYTES)) + 1
    cuts = np.unique(np.r_[0, evenly, long, long + 1, rows.height]).tolist()
    for start, stop in pairwise(cuts):
        yield batch.take(np.arange(start, stop), {} if start else batch.dropped)


def _pieces(files: list[SourceFile], reading: Reading, advance: Advance) -> Iterator[Piece]:
    for file, key in zip(fetched_ahead(files), file_keys(files, reading), strict=True):
        batches = chain.from_iterable(map(_cut, batches_of(file, reading)))
        number, first, batch, unreported = 0, 0, next(batches), file.size
        for following in batches:
            yield Piece(key, number, False, batch, first)
            number, first, batch = number + 1, first + len(batch.rows), following
            advance(min(PIECE_BYTES, unreported))
            unreported = max(0, unreported - PIECE_BYTES)
        yield Piece(key, number, True, batch, first)
        advance(unreported)


def packed[Item](
    items: Iterable[Item], size_of: Callable[[Item], int], limit: int
) -> Iterator[list[Item]]:
    """Consecutive items in packs of at most `limit`, or alone where one is larger."""
    pack: list[Item] = []
    filled = 0
    for item in items:
        size = size_of(item)
        if pack and (filled + size > limit or len(pack) == MOST_PIECES_IN_A_LOAD):
            yield pack
            pack, filled = [], 0
        pack.append(item)
        filled += size
    if pack:
        yield pack
