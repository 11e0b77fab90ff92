"""Names as text, and as the character ids that models read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from charlm.arrays.ragged import as_lists, counting_from, offsets_of
from charlm.ngram.ids import END, FIRST_WORD, UNKNOWN

LONGEST_NAME = 100
_INVISIBLE = r"[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]"
_STRUCK = {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i"}


def tidy(names: pl.Series) -> pl.Series:
    """NFC, with single spaces inside and none around."""
    visible = names.str.replace_all(_INVISIBLE, "").str.normalize("NFC")
    return visible.str.replace_all(r"\s+", " ").str.strip_chars()


def fold(names: pl.Series) -> pl.Series:
    """Lower case, as models see a name. `İ` alone would become two characters."""
    return plain_apostrophes(names).str.replace_all("İ", "i", literal=True).str.to_lowercase()


def plain_apostrophes(names: pl.Series) -> pl.Series:
    return names.str.replace_all("’", "'", literal=True)


def caseless(folded: pl.Series) -> pl.Series:
    """Equal for names that differ in case alone, which `straße` and `strasse` do in capitals."""
    return folded.str.to_uppercase()


def unaccented(folded: pl.Series) -> pl.Series:
    """Latin letters without their accents. In other scripts a mark can make another letter."""
    parts = folded.str.normalize("NFD").str.replace_all(r"(\p{Latin})\p{M}+", "${1}")
    return parts.str.replace_many(_STRUCK).str.normalize("NFC")


@dataclass(frozen=True)
class Encoded:
    ids: np.ndarray
    """Every name's characters, end to end, without markers."""
    lengths: np.ndarray

    def to_lists(self) -> pl.Series:
        return pl.Series("ids", as_lists(self.ids, self.lengths))

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def starts(self) -> np.ndarray:
        return offsets_of(self.lengths)[:-1]

    def take(self, names: np.ndarray) -> Encoded:
        lengths = self.lengths[names]
        return Encoded(self.ids[counting_from(self.starts[names], lengths)], lengths)

    def with_ends(self) -> np.ndarray:
        """What a model has to predict: each name's characters, and then its end."""
        return np.insert(self.ids, self.lengths.cumsum(), END)


@dataclass(frozen=True)
class Alphabet:
    characters: str
    """In code point order. The first has the id `FIRST_WORD`."""

    @classmethod
    def of(cls, folded: pl.Series) -> Self:
        return cls("".join(map(chr, np.unique(_code_points(folded)))))

    @property
    def symbols(self) -> int:
        """The number of ids, markers included."""
        return FIRST_WORD + len(self.characters)

    def spells(self, folded: pl.Series) -> pl.Series:
        """Whether each name has characters, and only characters of this alphabet."""
        escaped = "".join(f"\\x{{{ord(character):x}}}" for character in self.characters)
        return folded.str.contains(f"^[{escaped}]+$").fill_null(False)

    def encode(self, folded: pl.Series) -> Encoded:
        """The ids of names that this alphabet spells."""
        ids = FIRST_WORD + np.searchsorted(self._codes, _code_points(folded))
        return Encoded(ids.astype(np.int32), folded.str.len_chars().cast(pl.Int64).to_numpy())

    def nearest(self, other: Alphabet) -> np.ndarray:
        """For each id of `other`: that character's id here, its plain letter's, or `UNKNOWN`."""
        ids = {character: FIRST_WORD + n for n, character in enumerate(self.characters)}
        plain = unaccented(pl.Series(list(other.characters)))
        pairs = zip(other.characters, plain, strict=True)
        found = [ids.get(character) or ids.get(letter, UNKNOWN) for character, letter in pairs]
        return np.array([*range(FIRST_WORD), *found], np.int32)

    def decode(self, rows: np.ndarray) -> pl.Series:
        """Names from ids [names, characters], where each row ends in at least one padding."""
        codes = np.concatenate([np.zeros(FIRST_WORD, "<u4"), self._codes])
        kept = np.arange(rows.shape[1]) <= np.count_nonzero(rows, axis=1)[:, None]
        text = codes[rows[kept]].tobytes().decode("utf-32-le")
        return pl.Series("name", text.split("\0")[:-1], pl.String)

    @cached_property
    def _codes(self) -> np.ndarray:
        return _code_points(pl.Series([self.characters]))


def _code_points(texts: pl.Series) -> np.ndarray:
    return np.frombuffer(texts.str.join("").item().encode("utf-32-le"), "<u4")
