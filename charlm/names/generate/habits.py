"""What a list shows of the form of its names. A new name must break none of these habits."""

from functools import cached_property

import polars as pl

from charlm.names.alphabet import Alphabet, caseless, fold, unaccented
from charlm.names.generate.rude import RudeWords

_CONSONANT = r"[[\p{Latin}\p{Cyrillic}\p{Greek}]--aeiouyæœəаеёиоуыэюяіїєαεηιουωάέήίόύώ]"
MOST_SINGLE_CLUSTERS = 0.7
"""Where more names open or end like no other, as acronyms do, the list has no habit of that."""
_WORD = r"[\p{L}\p{M}\p{N}]+(?:'[\p{L}\p{M}]+)*"
_SIGNS = r"[^\p{L}\p{M}\p{N}]+"
_PARTICLE = r"^(\p{Latin}{1,2}|and|the|upon|del|de[nrs]|l[aeo]s|v[ao]n|sur|bei|und)$"
_BRACKETED = r"^[^()]*(\([^()]+\)[^()]*)*$"
_EDGE = "\n"


class Habits:
    def __init__(self, known: pl.Series) -> None:
        """Takes folded names."""
        self.known, self._characters = known, pl.Series(list(Alphabet.of(known).characters))
        words = _words_of(known.filter(known.str.contains(_SIGNS)))
        self._leading = words.filter(is_last=False)["word"].unique().implode()
        self._inner = words.filter(is_first=False, is_last=False)["word"].unique().implode()
        self.taken = caseless(pl.concat([known, words["word"].unique().alias(known.name)]))
        """A word of a known name is not new by itself."""

    @cached_property
    def rude_words(self) -> RudeWords:
        return RudeWords(self.known)

    def opens_well(self, folded: pl.Series) -> pl.Series:
        """Whether the consonants before each one's first vowel open a name of the list."""
        return self._openings.admit(folded)

    def ends_well(self, folded: pl.Series) -> pl.Series:
        return self._endings.admit(folded)

    def is_well_formed(self, folded: pl.Series, start: str, end: str) -> pl.Series:
        """Nothing is wrong with what the user gave for every name's `start` and `end`."""
        given = fold(pl.Series([f"{_EDGE}{start}\0{end}{_EDGE}"])).item()
        unseen = self._oddities(folded).filter(~pl.col("oddity").is_in(self._usual.implode()))
        faults = [oddity for oddity in unseen["oddity"].unique() if oddity not in given]
        rows = unseen.filter(pl.col("oddity").is_in(faults))["row"].unique().sort()
        return pl.repeat(True, len(folded), eager=True).scatter(rows, False)

    @cached_property
    def _consonant(self) -> str:
        consonants = self._characters.filter(unaccented(self._characters).str.contains(_CONSONANT))
        return f"[b{''.join(consonants)}]"  # A class of characters must not be empty.

    @cached_property
    def _openings(self) -> _Clusters:
        return _Clusters(self.known, f"^(y|{self._consonant}*)")

    @cached_property
    def _endings(self) -> _Clusters:
        return _Clusters(self.known, f"{self._consonant}*$")

    @cached_property
    def _usual(self) -> pl.Series:
        """What opens a name may also open a later word."""
        return pl.concat([self._oddities(self.known)["oddity"].unique(), " " + self._openings.seen])

    def _oddities(self, folded: pl.Series) -> pl.DataFrame:
        """Each `oddity` with its `row`: a piece of a name that is fine only if the list has it."""
        name = pl.col("name")
        names = folded.to_frame("name").with_row_index("row")
        triples = [character * 3 for character in self._characters]
        tripled = names.filter(name.str.contains_any(triples))
        signed = names.filter(name.str.contains(_SIGNS))
        words = _words_of(signed["name"])
        parts = [
            tripled.select("row", oddity=name.str.extract_many(triples)),
            signed.select("row", oddity=(_EDGE + name + _EDGE).str.extract_all(_SIGNS)),
            signed.select("row", oddity=name.str.extract_all(f" {self._consonant}{{2,}}")),
        ]
        in_words = words.with_columns(row=signed["row"].gather(words["row"]))
        return pl.concat(
            [
                *(part.explode("oddity").filter(pl.col("oddity") != _EDGE) for part in parts),
                *(in_words.select("row", oddity=oddity) for oddity in self._odd_words()),
                signed.filter(~name.str.contains(_BRACKETED)).select("row", oddity=pl.lit("()")),
            ]
        ).drop_nulls()

    def _odd_words(self) -> list[pl.Expr]:
        """As in `Market and`, `upon Thames`, `Market and upon Thames` and `Bad Bad Berg`."""
        word, is_first, is_last = pl.col("word"), pl.col("is_first"), pl.col("is_last")
        is_particle = word.str.contains(_PARTICLE)
        joins = is_particle | word.is_in(self._inner)
        return [
            pl.when(is_last & (is_particle | word.is_in(self._leading))).then(word + _EDGE),
            pl.when(is_first & joins).then(_EDGE + word),
            pl.when(~is_first & ~is_last & is_particle).then(" " + word + " "),
            pl.when(~is_last & joins & joins.shift(-1)).then(word + " " + word.shift(-1)),
            pl.when(pl.struct("row", "word").is_duplicated()).then(word + " " + word),
        ]


class _Clusters:
    """The consonants at one end of the list's names."""

    def __init__(self, known: pl.Series, pattern: str) -> None:
        found = known.str.extract(pattern, 0)
        is_habit = found.is_unique().sum() <= MOST_SINGLE_CLUSTERS * len(found)
        self.pattern = pattern if is_habit else "^"
        self.seen = pl.Series([*found.unique(), ""])

    def admit(self, folded: pl.Series) -> pl.Series:
        return folded.str.extract(self.pattern, 0).is_in(self.seen.implode())


def _words_of(folded: pl.Series) -> pl.DataFrame:
    """Each `word` with its name's `row`, and whether it `is_first` and `is_last` there."""
    words = folded.str.extract_all(_WORD).to_frame("word").with_row_index("row")
    row = pl.col("row")
    return (
        words.explode("word")
        .drop_nulls()
        .with_columns(is_first=row.ne_missing(row.shift(1)), is_last=row.ne_missing(row.shift(-1)))
    )
