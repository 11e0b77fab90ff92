"""Count a corpus range by range, and hand every table part to whoever writes it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, starmap
from pathlib import Path
from typing import Generic, TypeVar

import polars as pl
import pyarrow as pa

from charlm.ngram.grams import Rows
from charlm.ngram.ids import FIRST_WORD, HIGHEST_ORDER
from charlm.ngram.keys import Layout, bits_for
from charlm.ngram.shuffle import DOCUMENT, map_ranges
from charlm.ngram.streams import GROUP, CountStreams
from charlm.ngram.tally import Tally, tallies, whole_unigrams
from charlm.store import arrays
from charlm.workers import Workers

Result = TypeVar("Result")


@dataclass(frozen=True)
class Census(Generic[Result]):
    orders: range
    vocabulary: Callable[[], pa.Array]
    write: Callable[[int, Tally], Result]
    """Takes a part's number and its n-grams. The parts of an order follow in the order of words."""
    scratch: Path

    def take(self, corpora: list[CountStreams], groups: int, workers: Workers) -> list[Result]:
        streams = [partial(corpus, shard) for corpus in corpora for shard in corpus.tokens.shards]
        tokens = sum(corpus.tokens.first_tokens[-1] for corpus in corpora)
        layout = self._layout(corpora[0], groups)
        ranges = map_ranges(streams, tokens, layout, self._range, self.scratch, workers)
        if 1 in self.orders:
            ranges += workers.map("Summing unigrams", self._unigrams, [len(ranges)])
        return [result for results in ranges for result in results]

    def _layout(self, corpus: CountStreams, groups: int) -> Layout:
        extras = [(GROUP, bits_for(groups))] if corpus.groups else []
        if corpus.with_documents:
            most = max(b - a for a, b in pairwise(corpus.tokens.first_docs))
            extras.append((DOCUMENT, bits_for(max(most, HIGHEST_ORDER + 1))))
        return Layout(self.orders[-1], bits_for(FIRST_WORD + len(self.vocabulary())), tuple(extras))

    def _range(self, part: int, rows: Rows) -> list[Result]:
        results = []
        for tally in tallies(rows, self.vocabulary(), self.orders):
            if len(tally.words) > 1:
                results.append(self.write(part, tally))
            else:
                ids = tally.places(0) + FIRST_WORD
                share = pl.DataFrame(tally.figures | {"id": ids})
                arrays.save(self.scratch / f"{part}.unigrams", {"rows": share})
        return results

    def _unigrams(self, parts: int) -> list[Result]:
        frames = (arrays.load_frame(self.scratch / f"{n}.unigrams", "rows") for n in range(parts))
        return list(starmap(self.write, enumerate(whole_unigrams(frames, self.vocabulary()))))
