"""Tokens -> text, spaced and cased as people write.

While they are joined, each token stands between `\\n` and `\\r`. A token that takes no space on one
side loses its mark there, and a space is left only where two marks meet.
"""

from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from charlm.text.rules.scripts import WITH_DICTIONARY, WITHOUT_DICTIONARY

_CLITICS = ("'s", "n't", "'re", "'ve", "'ll", "'d", "'m")
_REPEATED = [mark * times for mark in ".!?…" for times in (2, 3, 4)]
_USUAL_GAPS = {
    **dict.fromkeys([*".,;:!?%)]}”’»…।؟،", *_REPEATED, "?!", "!?", "''", *_CLITICS], (False, True)),
    **dict.fromkeys([*"([{“‘„«¿¡$£#", "``"], (True, False)),
    **dict.fromkeys([*"-/—、。，！？：；（）「」『』", "--", "——"], (False, False)),
}
TWO_WAY_MARKS = "\"'_*`"
"""The first of two opens, and the second closes."""
_UNSPACED = rf"[{WITH_DICTIONARY}{WITHOUT_DICTIONARY}\p{{Tibetan}}]"
_TIBETAN_LETTER = r"[\p{Tibetan}&&[\p{L}\p{M}]]"


@dataclass(frozen=True)
class Typography:
    """What a corpus showed and its tokens do not."""

    gaps: dict[str, tuple[bool, bool]] = field(default_factory=dict)
    """Whether a sign has a space before it, and after it."""
    capitals: dict[str, str] = field(default_factory=dict)
    """The usual spelling of lower-cased words, such as names."""

    def continue_texts(self, prompts: pl.Series, tokens: pl.Series) -> pl.Series:
        """Each prompt's last character, which decides the spacing after it, and then its tokens."""
        last = prompts.str.tail(1).str.strip_chars()
        unspaced = ["", *(sign for sign, (_, after) in self._gaps.items() if not after)]
        is_joined = last.is_in(unspaced) | prompts.str.contains(rf"(^|\s)[{TWO_WAY_MARKS}]\z")
        texts = ("\n" + tokens.list.join("\r\n") + "\r").replace("\n\r", "")
        texts = _in_pairs(texts).str.replace_many(self._spellings)
        texts = texts.zip_with(is_joined, "\r" + texts).str.replace_all("\r\n", " ", literal=True)
        return last + texts.str.replace_many(["\r", "\n"], [""])

    @cached_property
    def _gaps(self) -> dict[str, tuple[bool, bool]]:
        return _USUAL_GAPS | self.gaps

    @cached_property
    def _spellings(self) -> dict[str, str]:
        signs = {s: "\n" * before + s + "\r" * after for s, (before, after) in self._gaps.items()}
        words = {word: f"\n{spelt}\r" for word, spelt in self.capitals.items()}
        return {f"\n{token}\r": spelt for token, spelt in (signs | words).items()}


USUAL = Typography()


def _in_pairs(texts: pl.Series) -> pl.Series:
    """Close up two-way marks from the inside. The marks of the tokens between them stay."""
    # `words` reads a curly closing mark as an apostrophe. After an s, that is a possessive.
    texts = texts.str.replace_all(r"(?s)(\n[‘‚]\r.*?)\n'\r", "${1}\n’\r")
    texts = texts.str.replace_all(r"^([^']*s\r)\n'\r", "${1}'\r")
    for mark in TWO_WAY_MARKS:
        token = rf"\n[{mark}]\r"
        texts = texts.str.replace_all(rf"(?s){token}(.*?){token}", f"\n{mark}${{1}}{mark}\r")
    return texts


def close_up_scripts(texts: pl.Series, lacks_tshegs: bool) -> pl.Series:
    """No spaces in the scripts that have none. Tibetan has a tsheg between its syllables."""
    gaps = [(rf"({_TIBETAN_LETTER}) ({_TIBETAN_LETTER})", "${1}་${2}")] if lacks_tshegs else []
    if not texts.str.contains(_UNSPACED).any():
        return texts
    for gap, closed in [*gaps, (rf"({_UNSPACED}\p{{M}}*) ({_UNSPACED})", "${1}${2}")]:
        # Matches do not overlap, so one pass closes only every other gap.
        texts = texts.str.replace_all(gap, closed).str.replace_all(gap, closed)
    return texts


def after_prompts(prompts: pl.Series, continued: pl.Series) -> pl.Series:
    return prompts.str.replace(r"\S\z", "") + continued
