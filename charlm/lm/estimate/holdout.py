"""`--holdout`: which part of each shard trains the model, and which is set aside."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pyarrow as pa

from charlm.arrays.ragged import bytes_of, counting_from, offsets_of
from charlm.text.segments import Segments
from charlm.tokens.stored import Tokens

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Split:
    tokens: Tokens
    share: float
    by: str

    def part(self, shard: int, *, held_out: bool) -> tuple[np.ndarray, np.ndarray]:
        """One side's ids, in the shard's own numbering, and its segments' lengths."""
        ids, lengths = self.tokens.read(shard, "ids", "lengths")
        if not self.share:
            return ids, lengths
        if self.by == "hash":
            held = held_by_hash(self.tokens.segments(shard), self.share)
        elif not self.tokens.tokenizer.marked:
            cut = np.clip(self._training(self.tokens.first_tokens, shard), 0, len(ids))
            lengths, held = np.array([cut, len(ids) - cut]), np.array([False, True])
        else:
            held = np.arange(len(lengths)) >= self._training(self.tokens.first_segments, shard)
        chosen = held == held_out
        return ids[np.repeat(chosen, lengths)], lengths[chosen]

    def segments(self, shard: int) -> Segments:
        """Those that are set aside, each as a document."""
        ids, lengths = self.part(shard, held_out=True)
        return Segments(self.tokens.segments(shard).words, ids, lengths, np.arange(len(lengths)))

    def _training(self, firsts: list[int], shard: int) -> int:
        """How far into a shard the training part of the whole corpus reaches."""
        return int(firsts[-1] * (1 - Fraction(str(self.share)))) - firsts[shard]


def held_by_hash(segments: Segments, share: float) -> np.ndarray:
    """Whether each is set aside. What a smaller share sets aside, a larger one does too."""
    return (document_hashes(segments) >> 11) < share * 2**53


def document_hashes(segments: Segments) -> np.ndarray:
    """For each segment, a hash of its document's tokens that no library's version can change."""
    _, first_segments, sizes = np.unique(segments.docs, return_index=True, return_counts=True)
    first_tokens = offsets_of(segments.lengths)[np.append(first_segments, len(segments.docs))]
    return np.repeat(_span_hashes(_word_hashes(segments.words)[segments.ids], first_tokens), sizes)


def _word_hashes(words: pa.Array) -> np.ndarray:
    data, offsets = bytes_of(words)
    return _span_hashes(data.astype(np.uint64), offsets)


def _span_hashes(values: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    positions = counting_from(1, np.diff(offsets))
    placed = _mixed(values + positions.view(np.uint64) * _GOLDEN)
    return _mixed(np.add.reduceat(placed, offsets[:-1]))


def _mixed(values: np.ndarray) -> np.ndarray:
    """The finaliser of SplitMix64."""
    values = (values ^ (values >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> 27)) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> 31)
