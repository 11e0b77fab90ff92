"""What a line break inside a paragraph stands for: mostly a space, but at times nothing."""

import re
from dataclasses import dataclass
from functools import cached_property

import polars as pl

UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uff65"
"""Chinese and Japanese, which are wrapped between any two characters."""
UNUSUAL_END = f"(\\w[-\u2010\u00ad]|[{UNSPACED}])$"

_BROKEN_WORD = re.compile(r"(?<!\w)(\w+)([-\u2010\u00ad])\n(\w+)")
_BETWEEN_UNSPACED = re.compile(f"\n(?<=[{UNSPACED}]\n)(?=[{UNSPACED}])")
_CONJUNCTIONS = ("and", "und", "oder", "bzw")
_PREFIXES = ("self", "well", "half")


@dataclass(frozen=True)
class LineEnds:
    """`fol-⏎lows` and `self-⏎rule` look alike. How the text spells elsewhere tells them apart."""

    sample: str

    def closed(self, lines: str) -> str:
        """A paragraph's lines as one."""
        if "-\n" in lines or "\u2010\n" in lines or "\u00ad\n" in lines:
            lines = _BROKEN_WORD.sub(self._whole_word, lines)
        return (lines if lines.isascii() else _BETWEEN_UNSPACED.sub("", lines)).replace("\n", " ")

    def _whole_word(self, match: re.Match[str]) -> str:
        left, hyphen, right = match.groups()
        if hyphen == "\u00ad" or self._is_one_word(left, right):
            return left + right
        return f"{left}{hyphen} {right}" if right in _CONJUNCTIONS else left + hyphen + right

    def _is_one_word(self, left: str, right: str) -> bool:
        if not (left + right).isalpha():
            return False
        known = self._verdict(left.lower(), right.lower())
        if known is not None:
            return known
        return right.islower() and right not in _CONJUNCTIONS and self._splits_words

    def _verdict(self, left: str, right: str) -> bool | None:
        """Whether the sample shows the two to be one word, or a compound."""
        words = self._words
        if left + right in words or f"{left}-{right}" in words:
            return f"{left}-{right}" not in words
        are_words = min(len(left), len(right)) > 2 and {left, right} <= words
        return False if left in _PREFIXES or (are_words and right not in _CONJUNCTIONS) else None

    @cached_property
    def _words(self) -> set[str]:
        """With their hyphens, and a line break in those that one cuts."""
        text = pl.Series([self.sample]).str.to_lowercase().str.replace_all("\u2010", "-")
        words = text.str.replace_all(r"-[ \t]*\n *", "\n-").str.extract_all(r"\w+(\n?-\w+)*")
        return set(words[0].unique().to_list())

    @cached_property
    def _splits_words(self) -> bool:
        """Many programs that wrap text break it only at hyphens that were there."""
        verdicts = [self._verdict(*w.split("\n-")[:2]) for w in self._words if "\n" in w]
        return verdicts.count(True) + 2 > verdicts.count(False)
