"""A `tokens` run -> `collocations`."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from charlm.arrays import files as array_files
from charlm.errors import InputError
from charlm.ngram.ids import FIRST_WORD
from charlm.ngram.keys import GROUP
from charlm.options import option
from charlm.phrases.census import Census
from charlm.phrases.findings.rows import Findings
from charlm.phrases.grouping.groups import Groups
from charlm.phrases.options import GroupOptions, MinCount, PhraseOptions
from charlm.phrases.statistics import association
from charlm.phrases.stopwords import Sieve, StopWords
from charlm.phrases.streams import CountStreams, PairStreams
from charlm.phrases.tables import COLLOCATIONS
from charlm.phrases.tally import Tally
from charlm.runtime.workers import Workers, once_per_process
from charlm.storage import storage_of
from charlm.store import novelty
from charlm.store.draft import Draft, Outcome, PartNumber
from charlm.store.run import Run
from charlm.tokens.stored import Tokens

USUAL_WINDOW = 5
BYTES_PER_WORD_OF_A_GROUP = 40


class CollocationOptions(GroupOptions, PhraseOptions):
    """Collocations"""

    min_count: MinCount = 5
    word: list[str] = option([], "Find only the company of this word, on either side")
    window: int | None = option(
        None,
        f"Pair words up to N tokens apart (default: 1; {USUAL_WINDOW} with --word)",
        ge=1,
        le=20,
    )

    @property
    def reach(self) -> int:
        return self.window or (USUAL_WINDOW if self.word else 1)


@dataclass(frozen=True)
class _Margins:
    """How often each word occurs, and how many tokens there are, in all or in each group."""

    tokens: Tokens
    groups: Groups | None = None
    sizes: tuple[int, ...] = ()
    files: tuple[Path, ...] = ()

    @once_per_process
    def _cells(self) -> list[np.ndarray]:
        parts = (array_files.load_numbers(file, "cells", "counts") for file in self.files)
        return [np.concatenate(own) for own in zip(*parts, strict=True)]

    def of(self, pairs: Tally) -> tuple[np.ndarray, np.ndarray, np.ndarray | int]:
        if not self.groups:
            first, second = (self.tokens.counts().take(pairs.places(word)) for word in (0, 1))
            return first, second, self.tokens.first_tokens[-1]
        cells, counts = self._cells()
        first, second = (counts.take(cells.searchsorted(_cells_of(pairs, word))) for word in (0, 1))
        return first, second, np.array(self.sizes).take(pairs.figures[GROUP])


def write_collocations(
    upstream: Run,
    options: CollocationOptions,
    listed: list[str] | None,
    workers: Workers,
    draft: Draft,
) -> Outcome:
    tokens = Tokens.of(upstream)
    workers, margins = tokens.beside_vocabulary(workers), _Margins(tokens)
    stop_words = StopWords.of(tokens, listed or options.stopwords).kept_in(draft)
    if options.by:
        margins, workers = _by_group(tokens, options, workers, draft)
    streams = _streams(tokens, options, margins.groups)
    write = partial(_write, margins, options, Sieve(stop_words, tokens), draft)
    census = Census(range(2, 3), tokens.words, write, draft.scratch)
    rows = sum(census.take(streams, len(margins.sizes), workers))
    novelty.inherit(draft, upstream)
    findings = Findings(draft, "collocations", options.model_dump(), tokens.tokenizer)
    metrics = {"collocations": rows, "stopwords": stop_words.languages}
    return Outcome(tokens.metrics | metrics, findings.preview(len(margins.sizes)))


def _streams(
    tokens: Tokens, options: CollocationOptions, groups: Groups | None
) -> list[CountStreams]:
    if options.reach == 1 and not options.word:
        return [CountStreams(tokens, 2, groups=groups)]
    if not tokens.tokenizer.marked:
        raise InputError("--word and --window need segments. Give --segment document.")
    ids = tuple(_id_of(word, tokens) for word in options.word)
    spans = (
        [range(1, options.reach + 1)]
        if ids
        else [range(n, n + 1) for n in range(1, options.reach + 1)]
    )
    return [PairStreams(tokens, 2, groups=groups, distances=own, around=ids) for own in spans]


def _id_of(word: str, tokens: Tokens) -> int:
    own = tokens.tokenizer.split(pl.Series([word]))[0]
    if len(own) != 1:
        raise InputError(f"--word: {word!r} is {len(own)} tokens. For a phrase, use find_phrases.")
    if (place := pl.Series(tokens.words()).index_of(own[0])) is None:
        raise InputError(f"--word: {word!r} is not in the corpus.")
    return place + FIRST_WORD


def _by_group(
    tokens: Tokens, options: CollocationOptions, workers: Workers, draft: Draft
) -> tuple[_Margins, Workers]:
    groups = Groups.find(tokens, options, draft.scratch, workers)
    sizes = tuple(groups.write_totals(workers, draft)["tokens"].to_list())
    scratch = storage_of(draft.scratch).make_folder(draft.scratch / "words")
    census = Census(range(1, 2), tokens.words, partial(_save_words, scratch), scratch)
    files, rows = zip(
        *census.take([CountStreams(tokens, 1, groups=groups)], len(sizes), workers), strict=True
    )
    workers = workers.beside(sum(rows) * BYTES_PER_WORD_OF_A_GROUP, "The groups' vocabularies")
    return _Margins(tokens, groups, sizes, files), workers


def _save_words(folder: Path, part: PartNumber, words: Tally) -> tuple[Path, int]:
    path = folder / f"{part[0]}.{part[1]}.words"
    array_files.save(path, {"cells": _cells_of(words, 0), "counts": words.figures["count"]})
    return path, len(words.rows)


def _cells_of(tally: Tally, word: int) -> np.ndarray:
    return tally.places(word).astype(np.int64) << 32 | tally.figures[GROUP]


def _write(
    margins: _Margins,
    options: CollocationOptions,
    sieve: Sieve,
    draft: Draft,
    part: PartNumber,
    pairs: Tally,
) -> int:
    inside, edges = sieve.masks()
    pairs = pairs.at_least(options.min_count).of_words(inside)
    for word in ((1,) if options.word else (0, 1)) if options.sifts else ():
        pairs = pairs.only(edges.take(pairs.places(word)))
    # As in NLTK, a pair counts for its share of the places in a window.
    places = options.reach * (2 if options.word else 1)
    scores = association(pairs.figures["count"] / places, *margins.of(pairs))
    named = {GROUP: margins.groups.spelled(pairs.figures[GROUP])} if margins.groups else {}
    draft.write(COLLOCATIONS, pairs.spelled() | pairs.figures | named | scores, part)
    return len(pairs.rows)
