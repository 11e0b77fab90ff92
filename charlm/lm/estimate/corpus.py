"""A `tokens` run as a model sees it: split, and in the model's ids."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from charlm.arrays import files as array_files
from charlm.errors import InputError
from charlm.lm.estimate.adjusted import Pruning, left_neighbours
from charlm.lm.estimate.holdout import Split
from charlm.lm.estimate.vocabulary import choose
from charlm.lm.model.lexicon import as_scored
from charlm.lm.model.ngrams import OOV
from charlm.lm.options import ModelOptions
from charlm.ngram.ids import with_markers
from charlm.ngram.keys import LEFT, POSITION
from charlm.ngram.windows import Stream, continued
from charlm.runtime.workers import Workers, once_per_process
from charlm.tokens.stored import Tokens


@dataclass(frozen=True)
class ModelCorpus:
    split: Split
    options: ModelOptions
    file: Path
    """Holds the chosen words, for every worker to read."""
    words: int
    surviving: int
    held_out_sizes: list[tuple[int, int]]
    """The tokens and segments that each shard sets aside."""

    @classmethod
    def prepare(
        cls,
        tokens: Tokens,
        options: ModelOptions,
        listed: pl.Series | None,
        scratch: Path,
        workers: Workers,
    ) -> Self:
        split, held = Split(tokens, options.holdout, options.holdout_by), []
        if options.holdout:
            count = partial(_count_held_out, split, scratch)
            held = workers.map("Holding out", count, list(tokens.shards))
            total = sum(size for size, _ in held)
            if total in (0, tokens.first_tokens[-1]):
                raise InputError(
                    f"--holdout {options.holdout} sets aside {'all' if total else 'none'} of "
                    "this corpus. Change the share, or try --holdout-by tail."
                )
        choose_words = partial(_choose_words, tokens, options, listed)
        ((words, surviving),) = workers.map("Choosing the vocabulary", choose_words, [scratch])
        return cls(split, options, scratch / "lexicon.arrow", words, surviving, held)

    @property
    def tokens(self) -> Tokens:
        return self.split.tokens

    @property
    def pruning(self) -> Pruning:
        return Pruning(self.options.thresholds, self.surviving if self.options.excludes else None)

    def lexicon(self) -> pl.Series:
        return pl.Series(array_files.load(self.file, "tokens")[0])

    def training(self, shard: int) -> Stream:
        stream = self._stream(shard, held_out=False)
        ids, lengths = as_scored(stream.ids), stream.lengths
        if self.tokens.tokenizer.marked:
            ids, lengths = with_markers(ids, lengths)
        if self.options.smoothing == "kneser-ney":
            return Stream(ids, lengths, {LEFT: left_neighbours(ids)})
        first = self._first_position(shard)
        return Stream(ids, lengths, {POSITION: np.arange(first, first + len(ids))}, stream.borrowed)

    def held_out(self, shard: int) -> Stream:
        """With `OOV` for the words that the model lacks."""
        stream = self._stream(shard, held_out=True)
        stream.ids[stream.ids >= self.surviving] = OOV
        return stream

    @once_per_process
    def _ids(self) -> np.ndarray:
        return array_files.load_numbers(self.file, "ids")[0]

    def _stream(self, shard: int, held_out: bool) -> Stream:
        def part(number: int) -> tuple[np.ndarray, np.ndarray]:
            own, lengths = self.split.part(number, held_out=held_out)
            return self._ids().take(self.tokens.places(number)).take(own), lengths

        ids, lengths = part(shard)
        if self.tokens.tokenizer.marked:
            return Stream(ids, lengths)
        following = (part(later)[0] for later in self.tokens.shards[shard + 1 :])
        return continued(ids, following, self.options.order)

    def _first_position(self, shard: int) -> int:
        """The training tokens and markers before a shard, so the same however shards are cut."""
        held = self.held_out_sizes[:shard]
        first = self.tokens.first_tokens[shard] - sum(tokens for tokens, _ in held)
        if not self.tokens.tokenizer.marked:
            return first
        segments = self.tokens.first_segments[shard] - sum(segments for _, segments in held)
        return first + 2 * segments


def _count_held_out(split: Split, scratch: Path, shard: int) -> tuple[int, int]:
    ids, lengths = split.part(shard, held_out=True)
    places = split.tokens.places(shard)
    counts = np.bincount(ids, minlength=len(places))
    held = {"places": places[counts > 0], "counts": counts[counts > 0]}
    array_files.save(scratch / f"{shard}.held", held)
    return len(ids), len(lengths)


def _choose_words(
    tokens: Tokens, options: ModelOptions, listed: pl.Series | None, scratch: Path
) -> tuple[int, int]:
    counts = tokens.counts().copy()
    for shard in tokens.shards if options.holdout else ():
        places, held = array_files.load_numbers(scratch / f"{shard}.held", "places", "counts")
        counts[places] -= held
    choice = choose(pl.Series(tokens.words()), counts, listed, options)
    words = choice.tokens.rechunk().to_arrow()
    array_files.save(scratch / "lexicon.arrow", {"tokens": words, "ids": choice.ids})
    return choice.words, len(choice.tokens)
