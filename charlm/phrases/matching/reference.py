"""The small side of a search for overlap: read once, and shared with every worker."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
import pyarrow as pa

from charlm.arrays import files as array_files
from charlm.arrays.hashing import StringTable
from charlm.arrays.ragged import spans_of
from charlm.arrays.words import merge_words
from charlm.errors import InputError
from charlm.options import Addresses, option
from charlm.phrases.matching.bare import BARE, folded, with_respellings
from charlm.phrases.matching.index import Index, Runs
from charlm.runtime.progress import progress
from charlm.runtime.workers import Workers, once_per_process
from charlm.sources import Source
from charlm.sources.limits import UnreadableError
from charlm.store.run import digest
from charlm.text.segments import in_batches, tokenize
from charlm.tokens.options import GivenCorpus, Reading
from charlm.tokens.pieces import Load, map_loads, rows_of
from charlm.tokens.sharding import EXPANSION
from charlm.tokens.size import CorpusSize

REFERENCE_HELP = "Text that must not be in the corpus, such as a test set"
BUILDING_BYTES_PER_TOKEN = 130
BYTES_PER_TOKEN = 60


class SearchOptions(GivenCorpus):
    """Overlap"""

    reference: Addresses = option([], REFERENCE_HELP, title="SOURCE")
    reference_column: str | None = option(
        None, "Its column to read (default: as --column)", title="COLUMN"
    )
    order: int = option(13, "So many words in a row count as overlap", ge=1, le=64)

    @property
    def reference_reading(self) -> Reading:
        shared = self.for_another(self.reference)
        return Reading(shared.replace(column=self.reference_column or shared.column), BARE)


@dataclass(frozen=True)
class _Texts:
    words: pa.Array
    ids: np.ndarray
    lengths: np.ndarray
    """[texts]"""

    @classmethod
    def of(cls, texts: pl.Series) -> Self:
        segments, _ = tokenize(texts, BARE)
        return cls(folded(segments.words), segments.ids, segments.tokens_in(len(texts)))


@dataclass(frozen=True)
class Reference:
    path: Path
    fingerprint: str
    order: int
    documents: int
    too_short: int
    """Its documents of fewer words than `order`, which nothing can overlap."""
    size: int
    """The memory that it takes in each worker."""

    @classmethod
    def of(cls, source: Source, options: SearchOptions, workers: Workers, scratch: Path) -> Self:
        reading, order = options.reference_reading, options.order
        rows = _read(source, reading, workers)
        owners, texts = with_respellings(rows["text"])
        with progress("Indexing the reference"):
            parts = list(workers.stream(_Texts.of, in_batches(texts)))
            tokens = sum(len(part.ids) for part in parts)
            workers.require(tokens * BUILDING_BYTES_PER_TOKEN, "The reference")
            words, places = merge_words([part.words for part in parts])
            ids = np.concatenate([places[n][part.ids] for n, part in enumerate(parts)])
            lengths = np.concatenate([part.lengths for part in parts])
            index = Index.of(ids, lengths, owners, order)
        documents = rows.select(pl.int_range(pl.len()).alias("doc"), pl.col("^(source|row|id)$"))
        path = scratch / "reference.arrow"
        array_files.save(path, {"words": words, "documents": documents, **index._asdict()})
        too_short = len(rows) - len(np.unique(owners[lengths >= order]))
        size = tokens * BYTES_PER_TOKEN + 2 * int(documents.estimated_size() + words.nbytes)
        fingerprint = digest(source.content_hash, reading.options.model_dump(), order)
        return cls(path, fingerprint, order, len(rows), too_short, size)

    @staticmethod
    def bytes_for(source: Source, options: SearchOptions) -> int:
        """The most memory that it can take, with both respellings. It reads the source to tell."""
        size = CorpusSize.surveyed(source, options.reference_reading)
        return 3 * size.tokens * BUILDING_BYTES_PER_TOKEN

    def runs_in(self, texts: pl.Series, most: int, each_owner: bool) -> Runs:
        (table, index), own = self._loaded(), _Texts.of(texts)
        ids = table.find(*spans_of(own.words)).take(own.ids)
        return index.runs(ids, own.lengths, self.order, most, each_owner)

    @once_per_process
    def rows(self) -> pl.DataFrame:
        return array_files.load_frame(self.path, "documents")

    @once_per_process
    def _loaded(self) -> tuple[StringTable, Index]:
        table, _ = StringTable.of(*spans_of(array_files.load(self.path, "words")[0]))
        return table, Index(*array_files.load_numbers(self.path, *Index._fields))


def _read(source: Source, reading: Reading, workers: Workers) -> pl.DataFrame:
    held: list[int] = []

    def keep(load: Load) -> pl.DataFrame:
        held.append(sum(piece.size for piece in load))
        workers.require(sum(held) * EXPANSION, "The reference")
        return rows_of(load)

    try:
        files = list(source.files)
        parts = map_loads("Reading the reference", keep, files, reading, workers.here(), EXPANSION)
    except UnreadableError as error:
        raise InputError(
            f"--reference: {error}".replace("--column", "--reference-column")
        ) from None
    rows = pl.concat(parts, how="diagonal_relaxed")
    if rows.is_empty():
        raise InputError(f"--reference: {source.address} holds no documents.")
    return rows
