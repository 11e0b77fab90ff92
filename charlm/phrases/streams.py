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
