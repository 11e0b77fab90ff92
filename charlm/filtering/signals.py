"""A load of documents -> a shard of all that the rules ask about each."""

from dataclasses import dataclass, replace
from hashlib import sha256
from itertools import pairwise

import numpy as np
import polars as pl

from charlm.arrays.ragged import bytes_of, counting_from, offsets_of, sums_over
from charlm.filtering import characters, repetition
from charlm.lm.model.ngrams import OOV
from charlm.lm.score.documents import ScoredDocuments
from charlm.lm.score.scorer import Scorer
from charlm.phrases.matching.reference import Reference
from charlm.text.segments import Segments, tokenize
from charlm.text.tokenizers import TOKENIZERS, Tokenizer
from charlm.tokens.pieces import Load, rows_of
from charlm.tokens.shard import Shard

EXPANSION = 60
"""The memory that it takes for each byte of text."""
DIGEST = ("digest_high", "digest_low")
"""Two figures that together stand for a text: half of its SHA-256."""
_WHOLE_WORDS = replace(TOKENIZERS["words"], lowers=False)


@dataclass(frozen=True)
class Signals:
    scorer: Scorer
    reference: Reference | None

    def shard(self, load: Load) -> Shard:
        rows = rows_of(load)
        texts, (shard, scored) = rows["text"], self.scorer.score(load, rows)
        with np.errstate(divide="ignore", invalid="ignore"):
            counts = characters.counts_of(texts)
            found = self._of_words(texts, shard.segments, scored, counts.letters)
            found["letter_share"] = counts.letters / counts.visible
            found["markup_share"] = counts.markup / counts.visible
            found["blob_share"] = counts.in_long_runs / counts.visible
            found["words_per_line"] = found["words"] / counts.lines
        if self.reference:
            runs = self.reference.runs_in(texts, len(texts), each_owner=False)
            found["overlap"] = np.bincount(runs.docs, runs.lengths, len(texts)).astype(np.int64)
        found |= zip(DIGEST, _digests(texts).T, strict=True)
        figures = shard.figures.hstack(pl.DataFrame(found, nan_to_null=True))
        return replace(shard, figures=figures).without_tokens()

    def _of_words(
        self, texts: pl.Series, tokens: Segments, scored: list[ScoredDocuments], letters: np.ndarray
    ) -> dict[str, np.ndarray]:
        """With a second model, a document gets the better figure of the two."""
        tokenizer = self.scorer.model.tokenizer
        cuts_words = not tokenizer.has_whole_words
        segments = tokenize(texts, _WHOLE_WORDS)[0] if cuts_words else tokens
        lengths = segments.tokens_in(len(texts))

        def total(of_each_word: np.ndarray) -> np.ndarray:
            return sums_over(of_each_word.astype(float), segments.ids, lengths)

        own_letters = characters.counts_of(pl.Series(segments.words, dtype=pl.String)).letters
        is_word, turned = own_letters > 0, _backwards(segments)
        words = total(is_word)
        if cuts_words:
            forwards, backwards = (_cut_by(tokenizer, own) for own in (segments, turned))
            gains = [own.sums_of(forwards) - own.sums_of(backwards) for own in scored]
            unknown = np.zeros(len(texts))
        else:
            gains = [own.sums - own.sums_of(turned) for own in scored]
            unknown = total(is_word & np.all([own.found == OOV for own in scored], axis=0))
        unseen = 1 - total(own_letters) / letters  # As the tokenizer `ascii` sees no Russian.
        return {
            "words": words.astype(np.int64),
            "unknown_share": np.fmax(unknown / words, unseen),
            "order_gain": np.max(gains, axis=0) / np.where(words, words, np.nan),
            "repeated_share": repetition.repeats(segments.ids, lengths, is_word) / words,
        }


def _backwards(segments: Segments) -> Segments:
    lasts = offsets_of(segments.lengths)[1:] - 1
    return replace(segments, ids=segments.ids.take(-counting_from(-lasts, segments.lengths)))


def _cut_by(tokenizer: Tokenizer, words: Segments) -> Segments:
    """Whole words, written out again, as characters or subwords."""
    lists = pl.Series(words.token_lists()).cast(pl.List(pl.String))
    lines = _WHOLE_WORDS.join(pl.repeat("", len(lists), eager=True), lists)
    tokens, _ = tokenize(lines, tokenizer)
    return replace(tokens, docs=words.docs[tokens.docs])


def _digests(texts: pl.Series) -> np.ndarray:
    """[texts, 2]"""
    data, offsets = bytes_of(texts.fill_null("").rechunk().to_arrow())
    view = data.data
    found = [sha256(view[start:stop]).digest() for start, stop in pairwise(offsets.tolist())]
    return np.frombuffer(b"".join(found), "<u8").reshape(-1, 4)[:, :2]
