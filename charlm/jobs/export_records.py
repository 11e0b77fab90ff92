"""`--export FOLDER`: each input file again, with only its kept records."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars as pl
import pyarrow as pa
from xopen import xopen

from charlm.arrays.ragged import offsets_of
from charlm.errors import InputError
from charlm.jobs.export import workbook
from charlm.runtime.stopping import stop_if_asked
from charlm.runtime.workers import Workers
from charlm.sources import Source, SourceFile
from charlm.sources.filenames import compression_of
from charlm.sources.records.files import name_of_copy, write_copy
from charlm.sources.records.originals import Originals, taken
from charlm.storage import UNWRITABLE, location, storage_of
from charlm.store import novelty
from charlm.store.run import Run, read_files
from charlm.tokens.options import Reading
from charlm.tokens.pieces import batches_of


def export_kept(run: Run, source: Source, reading: Reading, folder: str, workers: Workers) -> None:
    reasons = (read_files([file], ["reason"]).to_series() for file in run.files("verdicts"))
    is_kept = np.concatenate([own.is_null().to_numpy() for own in reasons])
    firsts = offsets_of(np.array(novelty.documents_by_file(run.path)))
    files = list(zip(source.files, np.split(is_kept, firsts[1:-1]), strict=True))
    try:
        copy = partial(_copy, replace(reading, whole=True), location(folder))
        workers.here().map("Exporting", lambda pair: copy(*pair), files)
    except UNWRITABLE as error:
        raise InputError(f"--export: cannot write to {folder}: {error}") from None


def _copy(reading: Reading, folder: Path, file: SourceFile, is_kept: np.ndarray) -> None:
    """An archive becomes a folder of its members."""
    written: set[str] = set()
    for name, parts in groupby(_kept_parts(file, reading, is_kept), name_of_copy):
        if name in written:
            raise InputError(f"--export: {name} stands twice in its archive. Unpack that first.")
        written.add(name)
        path, packing = folder / name, compression_of(name)
        with (
            storage_of(path).creating(path) as raw,
            xopen(raw, "wb", threads=0, format=packing) if packing else nullcontext(raw) as stream,
        ):
            _write(parts, stream)


def _write(parts: Iterator[Originals], stream: BinaryIO) -> None:
    first = next(parts)
    if first.format == "xlsx":
        tables = [part.table for part in (first, *parts)]
        stream.write(workbook(pl.DataFrame(pa.concat_tables(tables))))
    else:
        write_copy(first, parts, stream)


def _kept_parts(file: SourceFile, reading: Reading, is_kept: np.ndarray) -> Iterator[Originals]:
    first = 0
    for batch in batches_of(file, reading):
        stop_if_asked()
        yield from taken(batch.originals, np.flatnonzero(is_kept[first : first + len(batch.rows)]))
        first += len(batch.rows)
