"""Names that hold a slur or an obscenity, unless the user's own list shows it to be ordinary.

Names are compared in *plain* form: no accents, single spaces for all but letters, and a space at
either end. So a word with a space beside it is found only at that edge of a word.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache

import polars as pl

from charlm.names.alphabet import Alphabet, fold, unaccented

_SLURS = {
    *("chink", "coon", "dago", "fag", "gook", "gyppo", "injun", "jap", "kaffir", "kike", "negro"),
    *("nigga", "nigger", "paki", "sambo", "spic", "squaw", "wog", "wop"),
}
"""No list makes one ordinary as a word by itself."""
_STEMS = (
    *("nigg", "nigr", "niga", "niger", " nig", "fag", "kkk", "nazi", "hitler", " jew ", "homo "),
    *("lesbo", "whore", "piss", "fuk", "fuq", "fck", "kunt", "sex", "cum", "jiz", "pedo", "fart"),
    *("urine", "ass ", "fick", "hure", "kack", "votze", "nutte", "kurw", "chuj", "pizd", "vittu"),
    *("хуй", "хуе", "пизд", "бляд", "ебат", "сука"),
)
"""The maintained lists lack these, or have them only in longer forms."""
_HARMLESS_INSIDE = (
    *("aand", "bite", "bitte", "butt", "chatte", "cona", "conne", "deich", "depp", "etron"),
    *("guro", "mist", "palle", "polla", "randi", "scat", "simp", "tette", "topa"),
)
_UNRELIABLE = ("turkish",)
"""Its list is full of everyday words."""
_LONG_ENOUGH = r"\S{6}|[\p{Han}\p{Hangul}]{2}|[\p{Hiragana}\p{Katakana}ー]{3}|[^\p{Latin} ]{4}"
"""To be looked for inside a word. Four letters are enough in English, which most people read."""
SETTINGS_OF_A_HABIT = 3

Setting = tuple[str, str, str]
"""A word with the characters before and after it."""


class RudeWords:
    """A word is ordinary between the same two characters as in a name of the list: `Scunthorpe`
    allows `Scuntham`, but not `Cuntley`. Where the list has three different letters on one side,
    as in `Hancock`, `Babcock` and `Alcock`, any letter may stand there.
    """

    def __init__(self, known: pl.Series) -> None:
        """Takes folded names."""
        self._plain = _plain_speller(known)
        known = self._plain(known)
        self.words = blocked_words().filter(Alphabet.of(known).spells(blocked_words())).to_list()
        self.ordinary = {setting for _, setting in self._settings(known)}
        letters: defaultdict[Setting, set[str]] = defaultdict(set)
        for before, word, after in self.ordinary:
            letters["", word, after].update(before.strip())
            letters[before, word, ""].update(after.strip())
        self.habits = {key for key, seen in letters.items() if len(seen) >= SETTINGS_OF_A_HABIT}

    def absent_from(self, folded: pl.Series) -> pl.Series:
        """Takes names of the list's characters."""
        found = self._settings(self._plain(folded))
        rude = sorted({row for row, setting in found if not self._is_ordinary(setting)})
        return pl.repeat(True, len(folded), eager=True).scatter(rude, False)

    def _is_ordinary(self, setting: Setting) -> bool:
        before, word, after = setting
        if word in _SLURS and before == after == " ":
            return False
        return (
            setting in self.ordinary
            or (before != " " and ("", word, after) in self.habits)
            or (after != " " and (before, word, "") in self.habits)
        )

    def _settings(self, plain: pl.Series) -> Iterator[tuple[int, Setting]]:
        """Each find, with its row."""
        if not self.words:
            return
        rows = plain.str.contains_any(self.words).arg_true()
        if rows.is_empty():
            return
        names = plain.gather(rows)
        finds = names.str.extract_many(self.words, overlapping=True)
        for row, name, words in zip(rows, names, finds.to_list(), strict=True):
            for found in set(words):
                word, at = found.strip(), name.find(found)
                while at >= 0:
                    start = at + found.startswith(" ")
                    yield row, (name[start - 1], word, name[start + len(word)])
                    at = name.find(found, at + 1)


@cache
def blocked_words() -> pl.Series:
    """In plain form."""
    from glin_profanity.data.dictionary import dictionary
    from sqids.constants import DEFAULT_BLOCKLIST

    def cleaned(words: list[str]) -> pl.Series:
        # Without its digits and signs, a disguised word would be another one.
        folded = fold(pl.Series(words))
        folded = folded.filter(folded.str.contains(r"^[\p{L}\p{M} ]{2,}$"))
        return _plain_speller(folded)(folded)

    languages = [name for name in dictionary.available_languages if name not in _UNRELIABLE]
    listed = cleaned([word for name in languages for word in dictionary.get_words(name)])
    common = cleaned([*dictionary.get_words("english"), *DEFAULT_BLOCKLIST, *sorted(_SLURS)])
    inside = listed.filter(listed.str.contains(_LONG_ENOUGH))
    inside = pl.concat([inside, common.filter(common.str.contains(r"\S{4}"))]).str.strip_chars()
    inside = inside.filter(~inside.is_in(_HARMLESS_INSIDE))
    return pl.concat([inside, listed, common, pl.Series(_STEMS)]).unique(maintain_order=True)


def _plain_speller(folded: pl.Series) -> Callable[[pl.Series], pl.Series]:
    """For names of these names' characters, which are few enough to be changed one by one."""
    characters = pl.Series(list(Alphabet.of(folded).characters), dtype=pl.String)
    plain = unaccented(characters).str.replace(r"[^\p{L}\p{M}]", " ")
    changes = {old: new for old, new in zip(characters, plain, strict=True) if old != new}
    return lambda names: " " + (names.str.replace_many(changes) if changes else names) + " "
