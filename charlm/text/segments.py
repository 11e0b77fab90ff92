"""Documents -> segments of token ids.

Text is cut after every run of spaces and every line break. Most of the resulting chunks repeat,
so the tokenizer's regular expression runs only on the different ones.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from charlm.arrays.ragged import as_lists, bytes_of, cut_strings, offsets_of
from charlm.arrays.words import dictionary_of
from charlm.errors import InputError
from charlm.text.tokenizers import MARKERS, Tokenizer

BATCH_BYTES = 4 << 20
_SPACE, _LINE_BREAK = b" \n"


@dataclass(frozen=True)
class Segments:
    words: pa.Array
    """The different tokens, in no particular order."""
    ids: np.ndarray
    """[tokens] Places in `words`, segment after segment."""
    lengths: np.ndarray
    """[segments] Never 0."""
    docs: np.ndarray
    """[segments] The document of each, never decreasing."""

    def token_lists(self) -> pa.Array:
        tokens = pa.DictionaryArray.from_arrays(self.ids, self.words, safe=False)
        return as_lists(tokens, self.lengths)


def as_texts(texts: object) -> pl.Series:
    """One string, or any collection of them, as documents with plain line ends."""
    if isinstance(texts, pl.Series) and not texts.dtype.is_nested():
        return texts.cast(pl.String).str.replace_all(r"\r\n?", "\n")
    strings = as_strings(texts)
    series = pl.Series(strings, dtype=pl.String)
    return as_texts(series) if any("\r" in text for text in strings if text) else series


def as_strings(texts: object) -> list[str | None]:
    """Refuses what would pass for strings when iterated, as a table's column names would."""
    if isinstance(texts, str):
        return [texts]
    if hasattr(type(texts), "columns"):
        raise InputError('Give one column of the table, as in table["text"].')
    if isinstance(texts, Mapping) or not isinstance(texts, Iterable):
        raise InputError(f"Give a string or a list of strings, not a {type(texts).__name__}.")
    items = texts.to_pylist() if isinstance(texts, pa.Array | pa.ChunkedArray) else texts
    return [item if isinstance(item, str) else _as_missing(item) for item in items]


def _as_missing(item: object) -> str | None:
    # pandas marks a missing string with NaN or NA.
    if item is None or (np.isscalar(item) and item != item) or type(item).__name__ == "NAType":
        return None
    raise InputError(f"Give each text as one string, not as a {type(item).__name__}.")


def in_batches(texts: pl.Series) -> list[pl.Series]:
    """A few megabytes at a time, and always at least one batch."""
    filled = offsets_of(texts.str.len_bytes().fill_null(0).to_numpy())[:-1] // BATCH_BYTES
    cuts = [0, *(np.flatnonzero(np.diff(filled)) + 1).tolist(), len(texts)]
    return [texts[start:stop] for start, stop in pairwise(cuts)]


def tokenize(texts: pl.Series, tokenizer: Tokenizer) -> tuple[Segments, np.ndarray]:
    """The segments of some documents, and how many literal markers were dropped from each."""
    chunks, first_chunks = _chunks(tokenizer.sentences(texts), tokenizer)
    kinds, different = chunks.indices.to_numpy(), pl.Series(chunks.dictionary)
    by_line = not (tokenizer.by_chunk or tokenizer.reads_line_breaks)
    encoded = tokenizer.encode(different.str.strip_suffix("\n") if by_line else different)

    markers = np.zeros(len(texts), np.int64)
    if tokenizer.drops_markers and pl.Series(encoded.words).is_in(MARKERS).any():
        before, encoded = encoded.ids.value_lengths(), encoded.without(MARKERS)
        dropped = pc.subtract(before, encoded.ids.value_lengths()).to_numpy()[kinds]
        markers = np.diff(offsets_of(dropped)[first_chunks])
    ids_by_chunk = pc.take(encoded.ids, chunks.indices, boundscheck=False)

    cuts, docs = first_chunks, np.arange(len(texts), dtype=np.int32)
    ends_line = different.str.ends_with("\n")
    if tokenizer.segment != "document" and ends_line.any():
        cuts = np.sort(np.r_[cuts, np.flatnonzero(ends_line.to_numpy()[kinds]) + 1], kind="stable")
        docs = (np.searchsorted(first_chunks, cuts[:-1], side="right") - 1).astype(np.int32)
    lengths = np.diff(ids_by_chunk.offsets.to_numpy()[cuts]).astype(np.int32)
    ids = ids_by_chunk.values.to_numpy()
    return Segments(encoded.words, ids, lengths[lengths > 0], docs[lengths > 0]), markers


def _chunks(texts: pl.Series, tokenizer: Tokenizer) -> tuple[pa.DictionaryArray, np.ndarray]:
    """All chunks in order, and [documents + 1] the place of each document's first."""
    data, offsets = bytes_of(texts.fill_null("").rechunk().to_arrow())
    space = data == _SPACE if tokenizer.by_chunk else np.zeros(len(data), bool)
    begins = np.ones(len(data) + 1, bool)
    np.greater(space[:-1], space[1:], out=begins[1:-1])
    if not tokenizer.reads_line_breaks:
        begins[1:] |= data == _LINE_BREAK
    begins[offsets] = True
    bounds = np.flatnonzero(begins)
    return dictionary_of(cut_strings(data, bounds)), np.searchsorted(bounds, offsets)
