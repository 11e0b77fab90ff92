"""Count a corpus range by range, and hand every table part to whoever writes it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa

from charlm.arrays import files as array_files
from charlm.ngram.ids import FIRST_WORD, HIGHEST_ORDER
from charlm.ngram.keys import DOCUMENT, GROUP, Layout, bits_for
from charlm.ngram.ranges import Range
from charlm.ngram.shuffle import Shards, map_ranges
from charlm.ngram.unigrams import whole_unigrams
from charlm.phrases.streams import CountStreams
from charlm.phrases.tally import Tally, WordColumn, tallies
from charlm.runtime.workers import Workers
from charlm.store.draft import PartNumber

SPELT_BYTES_IN_A_FILE = 4_000_000


@dataclass(frozen=True)
class Census[Result]:
    orders: range
    vocabulary: Callable[[], pa.Array]
    write: Callable[[PartNumber, Tally], Result]
    """Takes a part's number and its n-grams. The parts of an order follow in the order of words."""
    scratch: Path

    def take(self, corpora: list[CountStreams], groups: int, workers: Workers) -> list[Result]:
        shards = Shards(
            [partial(corpus, shard) for corpus in corpora for shard in corpus.tokens.shards],
            sum(corpus.tokens.first_tokens[-1] for corpus in corpora),
            max(corpus.tokens.largest_shard for corpus in corpora),
            max(corpus.tokens.spelling_bytes for corpus in corpora),
        )
        layout = self._layout(corpora, groups)
        ranges = map_ranges(shards, layout, self._range, self.scratch, workers)
        results = [result for _, results in ranges for result in results]
        if self._sums_unigrams:
            shares = [share for share, _ in ranges if share]
            results += workers.map("Summing unigrams", self._unigrams, [shares])[0]
        return results

    @property
    def _sums_unigrams(self) -> bool:
        """Ranges that are cut by two words each hold only a share of a unigram."""
        return 1 in self.orders and len(self.orders) > 1

    def _layout(self, corpora: list[CountStreams], groups: int) -> Layout:
        extras = [(GROUP, bits_for(groups))] if corpora[0].groups else []
        if corpora[0].with_documents:
            most = max(b - a for own in corpora for a, b in pairwise(own.tokens.first_docs))
            extras.append((DOCUMENT, bits_for(max(most, HIGHEST_ORDER + 1))))
        return Layout(self.orders[-1], bits_for(FIRST_WORD + len(self.vocabulary())), tuple(extras))

    def _range(self, counted: Range[Any]) -> tuple[Path | None, list[Result]]:
        """The file with its share of the unigrams, and what writing the higher orders gave."""
        share, results = None, []
        orders = [order for order in self.orders if order in counted.orders]
        for tally in tallies(counted.rows, self.vocabulary(), orders):
            if len(tally.words) > 1 or not self._sums_unigrams:
                results.append(self.write(counted.part, tally))
            else:
                share = self.scratch / f"{counted.part[0]}.unigrams"
                ids = tally.places(0) + FIRST_WORD
                array_files.save(share, {"rows": pl.DataFrame(tally.figures | {"word": ids})})
        return share, results

    def _unigrams(self, shares: list[Path]) -> list[Result]:
        words, results = self.vocabulary(), []
        frames = (array_files.load_frame(share, "rows") for share in shares)
        most = SPELT_BYTES_IN_A_FILE * len(words) // words.nbytes
        for number, rows in enumerate(whole_unigrams(frames, most)):
            figures = {column.name: column.to_numpy() for column in rows}
            tally = Tally([WordColumn(figures.pop("word"), words)], np.arange(rows.height), figures)
            results.append(self.write((number, 0), tally))
            pa.default_memory_pool().release_unused()
        return results
