"""What a Python call is given to score, be it texts or lists of tokens -> batches."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from charlm.errors import InputError
from charlm.lm.model.stored import TextModel
from charlm.text.segments import Segments, as_texts, in_batches, tokenize
from charlm.text.tokenizers import MARKERS

Texts = str | Iterable[str | None] | Iterable[Sequence[str] | None]
SHORT_CHARACTERS = 3000
"""Up to this much text, plain Python is quicker than the calls that a large batch needs."""
FEW_TEXTS = 100


class GivenTexts(NamedTuple):
    first_doc: int
    texts: pl.Series
    segments: Callable[[], Segments]


def batches_of(given: Texts, model: TextModel) -> list[GivenTexts]:
    """At least one."""
    given = _listed(given)
    if isinstance(given, list) and any(
        isinstance(item, list | tuple | np.ndarray) for item in given
    ):
        return _of_token_lists(list(map(_tokens, given)), model.tokenizer.separator)
    texts = as_texts(given)
    if len(texts) <= FEW_TEXTS:
        strings = [text or "" for text in texts.to_list()]
        if sum(map(len, strings)) <= SHORT_CHARACTERS:
            return [GivenTexts(0, texts, partial(model.short_texts.tokenize, strings))]

    def segments(batch: pl.Series) -> Segments:
        return tokenize(batch, model.tokenizer)[0]

    return [GivenTexts(first, own, partial(segments, own)) for first, own in _numbered(texts)]


def _listed(given: Any) -> Any:
    """As a list, unless it is a column of strings or is for `as_texts` to refuse."""
    if isinstance(given, pa.Array | pa.ChunkedArray):
        given = pl.Series(given)
    if isinstance(given, pl.Series):
        return given.to_list() if given.dtype.is_nested() else given
    is_whole = isinstance(given, str | Mapping) or hasattr(type(given), "columns")
    return given if is_whole or not isinstance(given, Iterable) else list(given)


def _tokens(item: object) -> list[str]:
    """Markers are left out, since text makes no boundary."""
    if item is None:
        return []
    if not isinstance(item, list | tuple | np.ndarray) or not all(isinstance(t, str) for t in item):
        raise InputError("Give every text as a string, or every text as a list of strings.")
    return [token for token in item if token not in MARKERS]


def _of_token_lists(lists: list[list[str]], separator: str) -> list[GivenTexts]:
    def segments(first: int, count: int) -> Segments:
        return Segments.of(lists[first : first + count], list(range(count)))

    texts = pl.Series(list(map(separator.join, lists)), dtype=pl.String)
    return [
        GivenTexts(first, own, partial(segments, first, len(own)))
        for first, own in _numbered(texts)
    ]


def _numbered(texts: pl.Series) -> Iterable[tuple[int, pl.Series]]:
    first = 0
    for batch in in_batches(texts):
        yield first, batch
        first += len(batch)
