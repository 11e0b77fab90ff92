"""A few short texts -> their tokens, where one call to Polars would be most of the time."""

import re
from string import ascii_letters, digits

import polars as pl

from charlm.text.segments import Segments
from charlm.text.tokenizers import MARKERS, Tokenizer

MOST_REMEMBERED = 100_000
_ASCII = ascii_letters + digits
_CODES = [*range(0xC0, 0x130), *range(0x134, 0x17F), *range(0x3B1, 0x3CF), *range(0x400, 0x482)]
_EUROPEAN = _ASCII + "".join(filter(str.isalpha, map(chr, _CODES)))
_ONE_SENTENCE = re.compile(rf"[{_EUROPEAN} ,;:'’\"()-]*[.!?]*")
_OPENING, _CLOSING = r"[\"'“‘«(\[]", r"[\"'”’»)\],.;:!?]"
"""No built-in tokenizer treats these marks otherwise beside one plain word than beside another."""
_ANY_WORD = "a"
_CHUNK = re.compile(r"[^ \n]+")


class ShortTexts:
    """It remembers each chunk's tokens. All plain words between the same marks count as one."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self._cased = str.lower if tokenizer.lowers else str
        self._known: dict[str, list[str]] = {}
        alphabets = [_EUROPEAN, _ASCII] if tokenizer.skips_spaces else []
        # Plain letters are those that it runs together, and changes in nothing but their case.
        plain = next((own for own in alphabets if self._split([own]) == [[self._cased(own)]]), "")
        self._plain_word = plain and re.compile(rf"({_OPENING}*)([{plain}]+)({_CLOSING}*)")

    def tokenize(self, texts: list[str]) -> Segments:
        is_whole = self.tokenizer.segment == "document"
        lines = [[text] if is_whole else text.split("\n") for text in self.sentences(texts)]
        docs = [doc for doc, own in enumerate(lines) for _ in own]
        return Segments.of(self.split([line for own in lines for line in own]), docs)

    def sentences(self, texts: list[str]) -> list[str]:
        """As the tokenizer's."""
        if self.tokenizer.segment != "sentence" or all(map(_ONE_SENTENCE.fullmatch, texts)):
            return texts
        return self.tokenizer.sentences(pl.Series(texts, dtype=pl.String)).to_list()

    def split(self, texts: list[str]) -> list[list[str]]:
        if not self._plain_word:
            return self._split(texts)
        # Another thread may be reading the old dictionary, so that is replaced and not emptied.
        known = self._known = self._known if len(self._known) < MOST_REMEMBERED else {}
        chunks = [_CHUNK.findall(text) for text in texts]
        new = {c: self._plain_word.fullmatch(c) for own in chunks for c in own if c not in known}
        models = {c: f"{found[1]}{_ANY_WORD}{found[3]}" if found else c for c, found in new.items()}
        if unknown := [model for model in set(models.values()) if model not in known]:
            known |= zip(unknown, self._split(unknown), strict=True)
        for chunk, found in new.items():
            word = self._cased(found[2]) if found else _ANY_WORD
            known[chunk] = [token.replace(_ANY_WORD, word) for token in known[models[chunk]]]
        return [[token for chunk in own for token in known[chunk]] for own in chunks]

    def _split(self, texts: list[str]) -> list[list[str]]:
        lists = self.tokenizer.split(pl.Series(texts, dtype=pl.String)).to_list()
        return [[token for token in tokens if token not in MARKERS] for tokens in lists]
