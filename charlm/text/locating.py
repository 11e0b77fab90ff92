"""Tokens -> where they stand in the text as it was written, before any change of its spelling."""

import numpy as np
import polars as pl

from charlm.arrays.ragged import counting_from, offsets_of
from charlm.text.segments import Chunked
from charlm.text.tokenizers import Tokenizer

_MARK = "\U0010ffff"
"""A code that Unicode keeps out of all text."""
_CLUSTER = r"(?s).[\p{M}\u1160-\u11ffﾞﾟ\u200c]*"
"""A character with those that composing may merge into it."""


class Locator:
    def __init__(self, chunked: Chunked, tokenizer: Tokenizer) -> None:
        self._chunked, self._tokenizer = chunked, tokenizer
        self._offsets = chunked.encoded.ids.offsets.to_numpy()
        self._first_tokens = offsets_of(np.diff(self._offsets).take(chunked.kinds))

    def spans(self, tokens: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For tokens by their numbers: each one's first byte in `data`, and the one after it."""
        chunked, offsets = self._chunked, self._offsets
        chunks = np.repeat(np.arange(len(chunked.kinds)), np.diff(self._first_tokens)).take(tokens)
        kinds = chunked.kinds.take(chunks)
        # Most chunks are one token. In the others, the tokens are looked for.
        words = pl.Series(chunked.encoded.words, dtype=pl.String)
        ids = chunked.encoded.ids.values.to_numpy()
        starts, stops = (
            np.zeros(len(ids), int),
            words.str.len_bytes().to_numpy().take(ids).astype(int),
        )
        wanted = np.flatnonzero(np.bincount(kinds))
        raw = chunked.different.gather(wanted)
        sizes = raw.str.strip_suffix("\n").str.len_bytes().to_numpy()
        counts = np.diff(offsets).take(wanted)
        is_odd = (counts > 1) | (stops.take(offsets.take(wanted)) != sizes)
        slots = counting_from(offsets.take(wanted[is_odd]), counts[is_odd])
        if len(slots):
            own = words.gather(ids.take(slots)).to_list()
            starts[slots], stops[slots] = self._within(raw.filter(is_odd), own, counts[is_odd])
        slots = offsets.take(kinds) + tokens - self._first_tokens.take(chunks)
        first_bytes = chunked.starts.take(chunks)
        return first_bytes + starts.take(slots), first_bytes + stops.take(slots)

    def _within(self, raw: pl.Series, tokens: list[str], counts: np.ndarray) -> list[np.ndarray]:
        """The bytes at which so many tokens of each chunk start and stop in it."""
        tokenizer, found, remaining = self._tokenizer, [], iter(tokens)
        spelt = tokenizer.respell(raw).str.replace_all(_MARK, "\ufffd", literal=True)
        marked = spelt.str.replace_all(tokenizer.pattern, f"{_MARK}${{0}}{_MARK}")
        for text, count in zip(marked.to_list(), counts.tolist(), strict=True):
            pieces, at = text.split(_MARK), 0
            pieces[::2] = [_MARK * len(gap) for gap in pieces[::2]]
            only_matches = "".join(pieces)
            for token in (next(remaining) for _ in range(count)):
                at = max(at, only_matches.find(token, at)) + len(token)
                found.append(at)
        stops = np.array(found)
        starts = stops - np.fromiter(map(len, tokens), int)

        clusters = raw.str.extract_all("|".join(filter(None, [tokenizer.ignored, _CLUSTER])))
        firsts = offsets_of(clusters.list.len().to_numpy())
        first, last = np.repeat(firsts[:-1], counts), np.repeat(firsts[1:], counts)
        written = offsets_of(clusters.explode().str.len_bytes().to_numpy())
        respelt = offsets_of(tokenizer.respell(clusters.explode()).str.len_chars().to_numpy())
        edges = (
            respelt.searchsorted(starts + respelt.take(first), "right") - 1,
            respelt.searchsorted(stops + respelt.take(first), "left"),
        )
        return [written.take(np.clip(own, first, last)) - written.take(first) for own in edges]
