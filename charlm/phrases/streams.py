"""A corpus's shards as streams of ids for the counting kernel."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from charlm.ngram.ids import FIRST_WORD
from charlm.ngram.keys import DOCUMENT, GROUP
from charlm.ngram.windows import Stream, continued
from charlm.tokens.stored import Tokens


@dataclass(frozen=True)
class CountStreams:
    """Every token of a corpus, without markers."""

    tokens: Tokens
    order: int
    with_documents: bool = False
    groups: Callable[[int], np.ndarray] | None = None
    """The group of each document in a shard."""
    places: Callable[[int], np.ndarray] | None = None
    """Stands in for `Tokens.places` where the vocabulary is not the corpus's own."""

    def __call__(self, shard: int) -> Stream:
        lengths, docs = self.tokens.read(shard, "lengths", "docs")
        stream = Stream(self._ids(shard), lengths)
        if not self.tokens.tokenizer.marked:
            following = map(self._ids, self.tokens.shards[shard + 1 :])
            stream = continued(stream.ids, following, self.order)
        extras = {}
        if self.groups:
            extras[GROUP] = np.repeat(self.groups(shard)[docs], lengths)
        if self.with_documents:
            extras[DOCUMENT] = np.repeat(docs, lengths)
        return replace(stream, extras=extras)

    def _ids(self, shard: int) -> np.ndarray:
        (own,) = self.tokens.read(shard, "ids")
        return ((self.places or self.tokens.places)(shard) + FIRST_WORD).take(own)


@dataclass(frozen=True)
class PairStreams(CountStreams):
    """Tokens rearranged, so that the neighbours in a stream are those at some distances."""

    distances: range = range(1, 2)
    around: tuple[int, ...] = ()
    """If any: only the pairs with one of these ids, which then comes first."""

    def __call__(self, shard: int) -> Stream:
        stream = super().__call__(shard)
        segments = np.repeat(np.arange(len(stream.lengths), dtype=np.int32), stream.lengths)
        places, lengths = (
            self._pairs(stream.ids, segments) if self.around else self._strides(segments)
        )
        extras = {name: values.take(places) for name, values in stream.extras.items()}
        return Stream(stream.ids.take(places), lengths, extras)

    def _strides(self, segments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every nth token from the first on, then from the second on, and so on."""
        (step,) = self.distances
        places = np.concatenate([np.arange(first, len(segments), step) for first in range(step)])
        goes_on = (np.diff(places) == step) & (np.diff(segments.take(places)) == 0)
        bounds = np.flatnonzero(np.r_[True, ~goes_on, len(places) > 0])
        return places, np.diff(bounds)

    def _pairs(self, ids: np.ndarray, segments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        nodes, pairs = np.flatnonzero(np.isin(ids, self.around)), []
        for others in (nodes + sign * step for step in self.distances for sign in (-1, 1)):
            is_near = (others >= 0) & (others < len(ids))
            is_near &= segments.take(others, mode="clip") == segments.take(nodes)
            pairs.append(np.column_stack([nodes, others])[is_near].ravel())
        # One token alone makes no pair, and gives the kernel a window even where there is none.
        places = np.concatenate([*pairs, nodes[:1]])
        return places, np.diff(np.arange(0, len(places), 2), append=len(places))
