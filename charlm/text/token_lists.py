"""Lists of tokens, with each different token spelt out once."""

from typing import NamedTuple

import polars as pl
import pyarrow as pa

from charlm.arrays.ragged import as_lists, as_string_lists, spans_of
from charlm.arrays.words import dictionary_of


class TokenLists(NamedTuple):
    words: pa.Array
    """The different tokens, in no particular order."""
    ids: pa.Array
    """For each text, its list of places in `words`."""

    @classmethod
    def of(cls, lists: pl.Series) -> TokenLists:
        words, places = dictionary_of(*spans_of(lists.explode().drop_nulls().to_arrow()))
        return cls(words, as_lists(places, lists.list.len().to_numpy()))

    def as_lists(self) -> pl.Series:
        tokens = pl.Series(self.words.take(self.ids.values))
        return as_string_lists(tokens, self.ids.value_lengths().to_numpy())

    def replacing(self, parts: pl.Series) -> TokenLists:
        """Takes, for each of `words`, the list of tokens that is to stand in its place."""
        words, ids_by_word = TokenLists.of(parts)
        ids = ids_by_word.take(self.ids.values)
        offsets = ids.offsets.take(self.ids.offsets)
        return TokenLists(words, pa.LargeListArray.from_arrays(offsets, ids.values))

    def without(self, unwanted: tuple[str, ...]) -> TokenLists:
        alone = pl.Series(self.words).to_frame().select(pl.concat_list(pl.first())).to_series()
        return self.replacing(alone.list.filter(~pl.element().is_in(unwanted)))
