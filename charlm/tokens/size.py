"""How large a corpus is, so that a refusal can name a budget in which the whole job fits."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from charlm.runtime.memory import SMALLEST_SHARE
from charlm.sources import Source, fetched_ahead
from charlm.text.segments import tokenize
from charlm.tokens.options import Reading
from charlm.tokens.pieces import BYTES_PER_FILE, PIECE_BYTES, batches_of, long_document_bytes
from charlm.tokens.sharding import EXPANSION
from charlm.tokens.stored import Tokens, vocabulary_bytes

SAMPLED_WORDS = 50_000
MARGIN = 1.05
"""Over ten times the usual error of a vocabulary that is estimated from such a sample."""


@dataclass(frozen=True)
class CorpusSize:
    files: int
    words: int
    word_bytes: int
    tokens: int
    """With two markers for each segment."""
    longest_tokens: int
    """Of one document."""
    tokenizing_bytes: int = 0
    """The memory that the longest document takes, if it has yet to be tokenized."""
    tokenizer_bytes: int = 0

    @classmethod
    def of(cls, tokens: Tokens) -> Self:
        shards = (tokens.read(shard, "docs", "lengths") for shard in tokens.shards)
        longest = max(np.bincount(docs, lengths, 1).max() for docs, lengths in shards)
        total = tokens.first_tokens[-1] + 2 * tokens.first_segments[-1]
        files, words = tokens.metrics["files"], tokens.metrics["vocabulary"]
        return cls(files, words, tokens.word_bytes, total, int(longest), 0, tokens.tokenizer.memory)

    @classmethod
    def surveyed(cls, source: Source, reading: Reading) -> Self:
        """By tokenizing it in little memory, and keeping just the words with the lowest hashes."""
        sample = pl.DataFrame(schema={"hash": pl.UInt64, "bytes": pl.UInt32})
        tokens = longest_tokens = longest_bytes = 0
        for texts in _texts(source, reading):
            longest_bytes = max(longest_bytes, _longest(texts))
            own = np.zeros(len(texts))
            for stretches in _stretches(texts):
                segments, _ = tokenize(stretches, reading.tokenizer)
                own += segments.tokens_in(len(texts))
                tokens += len(segments.ids) + 2 * len(segments.lengths)
                words = pl.Series(segments.words, dtype=pl.String)
                found = pl.DataFrame({"hash": words.hash(), "bytes": words.str.len_bytes()})
                sample = sample.vstack(found).unique("hash").bottom_k(SAMPLED_WORDS, by="hash")
            longest_tokens = max(longest_tokens, int(own.max(initial=0)))
        hashes, sizes = sample["hash"].to_numpy(), sample["bytes"].to_numpy()
        scale = MARGIN * (2.0**64 / hashes.max() if len(hashes) == SAMPLED_WORDS else 1)
        return cls(
            len(source.files),
            int(scale * len(hashes)),
            int(scale * (sizes.sum() + 8 * len(sizes))),
            tokens,
            longest_tokens,
            long_document_bytes(longest_bytes, reading.tokenizer.memory_per_byte(EXPANSION)),
            reading.tokenizer.memory,
        )

    def counting_bytes(self, copies: int, row_bytes: int = 0) -> int:
        """To tokenize it and then count it, where a whole document takes `row_bytes` a token."""
        vocabulary = vocabulary_bytes(self.words, self.word_bytes) * copies if copies else 0
        counting = vocabulary + max(SMALLEST_SHARE, self.longest_tokens * row_bytes)
        lasting = self.files * BYTES_PER_FILE + self.tokenizer_bytes
        return lasting + max(self.tokenizing_bytes, counting)


def reading_bytes(source: Source, reading: Reading, expansion: int) -> int:
    """The least memory in which `map_loads` gets through a corpus."""
    longest = max(map(_longest, _texts(source, reading)))
    document = long_document_bytes(longest, reading.tokenizer.memory_per_byte(expansion))
    return len(source.files) * BYTES_PER_FILE + max(document, SMALLEST_SHARE)


def _texts(source: Source, reading: Reading) -> Iterator[pl.Series]:
    for file in fetched_ahead(source.files):
        for batch in batches_of(file, reading):
            yield batch.rows["text"]


def _longest(texts: pl.Series) -> int:
    return int(texts.str.len_bytes().fill_null(0).to_numpy().max(initial=0))


def _stretches(texts: pl.Series) -> Iterator[pl.Series]:
    """All texts' first million characters, then their next, and so on."""
    for start in range(0, _longest(texts), PIECE_BYTES):
        yield texts.str.slice(start, PIECE_BYTES)
