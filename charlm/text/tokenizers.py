"""A tokenizer: the rule that splits text into tokens and joins them again.

It is plain data, and is stored with every run that it made, so a model keeps its rule for good.
"""

from dataclasses import dataclass, field
from typing import Literal

import polars as pl

from charlm.text import joining
from charlm.text.joining import UNSPACED

Segmenting = Literal["line", "sentence", "document", "none"]
MARKERS = ("<s>", "</s>")

_RUN = rf"[\p{{L}}\p{{M}}\p{{N}}--{UNSPACED}]+"
_FEW = 8
# ARPA and word lists separate their fields by white space, which can be a token too.
_VISIBLE = {chr(code): f"<U+{code:04X}>" for code in range(32)} | {" ": "<sp>"}


@dataclass(frozen=True)
class Tokenizer:
    name: str
    pattern: str
    """Its matches are the tokens."""
    composes: bool = False
    lowers: bool = True
    replacements: dict[str, str] = field(default_factory=dict)
    drops_markers: bool = False
    keeps_spaces: bool = False
    """Whether white space makes tokens of its own, so that joining adds none."""
    reads_prose: bool = False
    """Whether it unwraps lines unasked, and joins the characters of scripts without spaces."""
    by_chunk: bool = True
    """Whether no token reaches past a space, so that a repeated word need be split only once."""
    segment: Segmenting = "line"

    @property
    def marked(self) -> bool:
        """Whether a model gives its segments a beginning and an end."""
        return self.segment != "none"

    @property
    def separator(self) -> str:
        return "" if self.keeps_spaces else " "

    @property
    def visible_spellings(self) -> dict[str, str]:
        """For the tokens that a file of fields cannot hold as they are."""
        return _VISIBLE if self.keeps_spaces else {}

    def memory_per_byte(self, usual: int) -> int:
        """Where every character is a token, work on them takes three times the usual memory."""
        return 3 * usual if self.keeps_spaces else usual

    def split(self, texts: pl.Series) -> pl.Series:
        """The list of tokens in each text."""
        texts, spelling = self._spelling(texts)
        return texts.to_frame().select(spelling.str.extract_all(self.pattern)).to_series()

    def respell(self, texts: pl.Series) -> pl.Series:
        """Text cased and composed as the tokens are."""
        texts, spelling = self._spelling(texts)
        return texts.to_frame().select(spelling).to_series()

    def join(self, prompts: pl.Series, tokens: pl.Series) -> pl.Series:
        """Each prompt as it was typed, followed by its list of tokens."""
        if self.keeps_spaces:
            return prompts + tokens.list.join("")
        return joining.continue_texts(prompts, tokens, close_up_scripts=self.reads_prose)

    def _spelling(self, texts: pl.Series) -> tuple[pl.Series, pl.Expr]:
        """As one query, because for a prompt the price of each is all that counts."""
        text = pl.first()
        if self.composes and len(texts) > _FEW:
            texts = _composed(texts)
        elif self.composes:
            text = text.str.normalize("NFC")
        if self.lowers:
            text = text.str.to_lowercase()
        for old, new in self.replacements.items():
            text = text.str.replace_all(old, new, literal=True)
        if self.keeps_spaces and self.segment == "document":
            text = text.str.replace_all("\n", " ", literal=True)
        return texts, text


TOKENIZERS = {
    "words": Tokenizer(
        "words",
        rf"{_RUN}(?:'{_RUN})*|[\p{{P}}\p{{S}}{UNSPACED}]\p{{M}}*",
        composes=True,
        replacements={"’": "'"},
        reads_prose=True,
    ),
    "ascii": Tokenizer("ascii", r"\b[a-zA-Z0-9]+\b|[.]"),
    "whitespace": Tokenizer("whitespace", r"[^ \t\n\v\f\r\x00]+", lowers=False, drops_markers=True),
    "chars": Tokenizer("chars", r"[^\n]", composes=True, keeps_spaces=True),
}


def wordlike(tokens: pl.Series) -> pl.Series:
    """Which tokens are worth showing to a reader: those with a letter or a digit."""
    return tokens.str.contains(r"[\p{L}\p{N}]")


def _composed(texts: pl.Series) -> pl.Series:
    """NFC. It is slow, so it is kept from Latin-1 and Cyrillic letters, which it never changes."""
    rows = texts.str.contains(r"[^\x00-\u02ff\u0400-\u0482]").arg_true()
    if rows.is_empty():
        return texts
    return texts.clone().scatter(rows, texts.gather(rows).str.normalize("NFC"))
