"""A range's rows -> counts of one order, and their words as strings."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
import pyarrow as pa

from charlm.arrays.compiled import Int32s, kernel
from charlm.arrays.ragged import counting_from, offsets_of
from charlm.ngram.grams import Rows, stable_order
from charlm.ngram.ids import FIRST_WORD
from charlm.ngram.keys import DOCUMENT, GROUP


class WordColumn:
    """One word of every row. All orders share it, and so share the work of spelling it."""

    def __init__(self, ids: np.ndarray, vocabulary: pa.Array) -> None:
        self.ids, self.vocabulary = ids.astype(np.int32, copy=False), vocabulary

    @cached_property
    def _encoded(self) -> tuple[np.ndarray, pa.Array]:
        """Places in a dictionary of just the words that occur, which is all that a file needs."""
        places, used = _among_used(self.ids, len(self.vocabulary))
        return places, self.vocabulary.take(used)

    def spelled(self, rows: np.ndarray) -> pa.Array:
        if len(rows) < len(self.ids) // 8:
            places, words = WordColumn(self.ids.take(rows), self.vocabulary)._encoded
        else:
            places, words = self._encoded[0].take(rows), self._encoded[1]
        return pa.DictionaryArray.from_arrays(places, words, safe=False)


@kernel
def _among_used(ids: Int32s, words: int) -> tuple[Int32s, Int32s]:
    """Each id's place among the words that occur, and their places in the vocabulary."""
    place_of, used = np.zeros(FIRST_WORD + words, np.int32), np.empty(words + 1, np.int32)
    for row in range(len(ids)):
        place_of[np.uint32(ids[row])] = 1
    count = 0
    for word in range(words):
        occurs, place_of[FIRST_WORD + word], used[count] = place_of[FIRST_WORD + word], count, word
        count += occurs
    places = np.empty(len(ids), np.int32)
    for row in range(len(ids)):
        places[row] = place_of[np.uint32(ids[row])]
    return places, used[:count]


@dataclass(frozen=True)
class Tally:
    """N-grams in the order of their words, then of their group."""

    words: list[WordColumn]
    rows: np.ndarray
    """Where each n-gram's words stand in `words`."""
    figures: dict[str, np.ndarray]
    """`count`, and where they were asked for, `group` (its number) and `documents`."""

    def places(self, word: int) -> np.ndarray:
        """The vocabulary's place for one word of each n-gram."""
        return self.words[word].ids.take(self.rows) - FIRST_WORD

    def only(self, chosen: np.ndarray) -> Tally:
        figures = {name: values[chosen] for name, values in self.figures.items()}
        return replace(self, rows=self.rows[chosen], figures=figures)

    def at_least(self, count: int, figure: str = "count") -> Tally:
        return self.only(np.flatnonzero(self.figures[figure] >= count)) if count > 1 else self

    def firsts(self) -> np.ndarray:
        """Of each n-gram's rows."""
        begins = np.ones(len(self.rows), bool)
        begins[1:] = np.logical_or.reduce([np.diff(self.places(n)) for n in range(len(self.words))])
        return np.flatnonzero(begins)

    def against_the_rest(self, telling: np.ndarray) -> Tally:
        """Add the figure `rest`: each n-gram's count in all the other groups.

        A group that lacks an n-gram gets a row with count 0 if `rest` reaches `telling[group]`.
        """
        firsts, groups = self.firsts(), len(telling)
        totals = np.add.reduceat(self.figures["count"], firsts)

        # A cell is an n-gram's number and a group's, as one number that sorts as the rows do.
        numbers = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(self.rows)))
        seen = numbers * groups + self.figures[GROUP]
        by_threshold = np.argsort(telling)
        reached = np.searchsorted(telling[by_threshold], totals, side="right")
        grams = np.repeat(np.arange(len(totals)), reached)
        telling_cells = grams * groups + by_threshold[counting_from(0, reached)]
        cells = pl.Series(np.r_[seen, telling_cells]).unique().sort().to_numpy()

        counts, documents = np.zeros((2, len(cells)), np.int64)
        places = np.searchsorted(cells, seen)
        counts[places], documents[places] = self.figures["count"], self.figures["documents"]
        gram, group = np.divmod(cells, groups)
        figures = {
            "count": counts,
            "documents": documents,
            "rest": totals[gram] - counts,
            GROUP: group,
        }
        return Tally(self.words, self.rows[firsts[gram]], figures)

    def of_words(self, allowed: np.ndarray, at_edges: np.ndarray | None = None) -> Tally:
        """The n-grams whose every word is allowed, by its place in the vocabulary."""
        rules = [allowed] * len(self.words)
        rules[0] = rules[-1] = allowed if at_edges is None else at_edges
        masks = [own.take(self.places(word)) for word, own in enumerate(rules)]
        return self.only(np.flatnonzero(np.logical_and.reduce(masks)))

    def spelled(self) -> dict[str, pa.Array]:
        return {f"w{n}": word.spelled(self.rows) for n, word in enumerate(self.words, start=1)}


def tallies(rows: Rows, vocabulary: pa.Array, orders: Iterable[int]) -> Iterator[Tally]:
    words = [WordColumn(ids, vocabulary) for ids in rows.words]
    by_group = stable_order(rows.extras[GROUP]) if GROUP in rows.extras else None
    totals = offsets_of(rows.counts if by_group is None else rows.counts.take(by_group))
    for order in orders:
        grams = rows.grams(order) if by_group is None else rows.grams_within(GROUP, by_group, order)
        figures = {"count": grams.difference(totals)}
        if DOCUMENT in rows.extras:
            first = np.less(rows.extras[DOCUMENT], order)
            first = first if rows.merged is None else first * rows.merged
            documents = grams.sum(first if by_group is None else first.take(by_group))
            figures["documents"] = documents.astype(np.int64, copy=False)
        starts = grams.starts
        if by_group is not None:
            starts = by_group.take(starts)
            figures[GROUP] = rows.extras[GROUP].take(starts)
        yield Tally(words[:order], starts, figures)
