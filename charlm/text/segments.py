"""Documents -> segments of token ids.

Text is cut at spaces and line breaks. Most of the resulting chunks repeat, so the tokenizer's
regular expression runs only on the different ones.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
import pyarrow as pa

from charlm.arrays.ragged import as_lists, as_strings_array, bytes_of, offsets_of
from charlm.arrays.words import dictionary_of
from charlm.errors import InputError
from charlm.text import chunks
from charlm.text.token_lists import TokenLists
from charlm.text.tokenizers import MARKERS, Tokenizer

BATCH_BYTES = 4 << 20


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

    @classmethod
    def of(cls, lists: list[list[str]], docs: list[int]) -> Segments:
        """Of some lists of tokens, each in a document. Here `words` can repeat."""
        words = as_strings_array([token for tokens in lists for token in tokens])
        lengths, numbers = np.array([list(map(len, lists)), docs], np.int32)
        ids = np.arange(len(words), dtype=np.int32)
        return cls(words, ids, lengths[lengths > 0], numbers[lengths > 0])

    def tokens_in(self, documents: int) -> np.ndarray:
        """[documents] How many each has."""
        return np.bincount(self.docs, self.lengths, documents).astype(np.int64)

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


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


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
    chunked = Chunked.of(tokenizer.sentences(texts), tokenizer)
    return chunked.segments(), chunked.markers


@dataclass(frozen=True)
class Chunked:
    """Documents as chunks, and the tokens of each different chunk."""

    data: np.ndarray
    offsets: np.ndarray
    """[documents + 1] In `data`."""
    first_chunks: np.ndarray
    """[documents + 1]"""
    starts: np.ndarray
    """[chunks] In `data`."""
    kinds: np.ndarray
    """[chunks] Places among the `different` ones."""
    different: pl.Series
    encoded: TokenLists
    ends_segment: np.ndarray
    """[different]"""
    markers: np.ndarray
    """[documents]"""

    @classmethod
    def of(cls, texts: pl.Series, tokenizer: Tokenizer) -> Chunked:
        data, offsets = bytes_of(texts.fill_null("").rechunk().to_arrow())
        space = chunks.SPACE if tokenizer.by_chunk else chunks.NO_BYTE
        line_break = chunks.NO_BYTE if tokenizer.reads_line_breaks else chunks.LINE_BREAK
        starts, stops, firsts = chunks.cut(data, offsets, space, line_break, tokenizer.keeps_spaces)
        strings, kinds = dictionary_of(data, starts, stops)
        different, by_line = (
            pl.Series(strings),
            not (tokenizer.by_chunk or tokenizer.reads_line_breaks),
        )
        encoded = tokenizer.encode(different.str.strip_suffix("\n") if by_line else different)

        markers = np.zeros(len(texts), np.int64)
        if tokenizer.drops_markers and pl.Series(encoded.words).is_in(MARKERS).any():
            before, encoded = encoded.ids.offsets.to_numpy(), encoded.without(MARKERS)
            dropped = np.diff(before - encoded.ids.offsets.to_numpy())[kinds]
            markers = np.diff(offsets_of(dropped)[firsts])
        ends = different.str.ends_with("\n").to_numpy() & (tokenizer.segment != "document")
        return cls(data, offsets, firsts, starts, kinds, different, encoded, ends, markers)

    def segments(self) -> Segments:
        offsets, tokens = self.encoded.ids.offsets.to_numpy(), self.encoded.ids.values.to_numpy()
        found = chunks.expand(self.kinds, self.first_chunks, offsets, tokens, self.ends_segment)
        return Segments(self.encoded.words, *found)
