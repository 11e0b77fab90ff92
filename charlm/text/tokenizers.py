"""A tokenizer: the rule that splits text into tokens and joins them again.

It is plain data, and is stored with every run that it made, so a model keeps its rule for good.
"""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import polars as pl

from charlm.arrays.ragged import one_string
from charlm.text import breaking, joining
from charlm.text.joining import USUAL, Typography
from charlm.text.rules import sentences, spelling, words
from charlm.text.rules.sentences import Rule as SentenceRule
from charlm.text.token_lists import TokenLists

Segmenting = Literal["line", "sentence", "document", "none"]
MARKERS = ("<s>", "</s>")
WORDLIKE = r"[\p{L}\p{N}]"

# ARPA and word lists separate their fields by white space, which a token can hold too.
_VISIBLE = {chr(code): f"<U+{code:04X}>" for code in range(32)} | {" ": "<sp>"}


@dataclass(frozen=True)
class Tokenizer:
    name: str
    pattern: str
    """Its matches are the tokens."""
    composes: bool = False
    ignored: str = ""
    variants: str = ""
    lowers: bool = True
    replacements: dict[str, str] = field(default_factory=dict)
    dictionary_runs: str = ""
    """The matches in which this is found are cut again, by ICU."""
    kept: str = ""
    """If set, only the tokens in which this is found are kept."""
    drops_markers: bool = False
    keeps_spaces: bool = False
    """Whether white space makes tokens of its own, so that joining adds none."""
    reads_prose: bool = False
    """Whether it unwraps lines unasked, and joins the characters of scripts without spaces."""
    by_chunk: bool = True
    """Whether no token reaches past a space, so that a repeated word need be split only once."""
    segment: Segmenting = "line"
    sentence_rule: SentenceRule = field(default_factory=list)

    def as_data(self) -> dict[str, Any]:
        return asdict(self)

    def difference_from(self, other: Tokenizer) -> str:
        """What makes the two cut a text otherwise, in the user's terms. Empty if nothing does."""
        own, theirs = self.as_data(), other.as_data()
        # A file's name is no part of its rule.
        differing = {k for k in own | theirs if own.get(k) != theirs.get(k)} - {"name"}
        if differing and self.name != other.name:
            return f"--tokenizer is {self.name} for one and {other.name} for the other"
        if "segment" in differing:
            return f"--segment is {self.segment} for one and {other.segment} for the other"
        options = {"lowers": "--keep-case", "kept": "--no-punctuation"}
        for option in (options[key] for key in options if key in differing):
            return f"only one has {option}"
        if "checksum" in differing:
            return "their tokenizer files differ"
        if differing and self.name == "pattern":
            return "their --token-pattern differs"
        return f"another release's rule for {self.name} made one of them" if differing else ""

    def foreign_patterns(self) -> list[str]:
        """Its regular expressions that are not this release's own, and so might not compile."""
        own = {self.pattern, self.ignored, self.variants, self.dictionary_runs, self.kept}
        own |= {pattern for pattern, _ in self.sentence_rule}
        known = {"", words.PATTERN, words.IGNORED, words.VARIANTS, words.DICTIONARY_RUN}
        return list(own - known - {pattern for pattern, _ in sentences.RULE})

    @property
    def marked(self) -> bool:
        """Whether a model gives its segments a beginning and an end."""
        return self.segment != "none"

    @property
    def separator(self) -> str:
        return "" if self.keeps_spaces else " "

    @property
    def skips_spaces(self) -> bool:
        """Whether a space does nothing but end a chunk."""
        return self.by_chunk and not self.keeps_spaces

    @property
    def has_whole_words(self) -> bool:
        """Whether a token is a word, and not a character or a piece of one."""
        return not self.keeps_spaces

    @property
    def reads_line_breaks(self) -> bool:
        """Whether it must see a whole document at once."""
        return False

    @property
    def visible_spellings(self) -> dict[str, str]:
        """For the characters that a file of fields cannot hold as they are."""
        return _VISIBLE if self.keeps_spaces or not self.by_chunk else {}

    @property
    def memory(self) -> int:
        """The bytes that it takes in a process that uses it."""
        return 0

    def memory_per_byte(self, usual: int) -> int:
        """Where every character is a token, work on them takes three times the usual memory."""
        return 3 * usual if self.keeps_spaces else usual

    def sentences(self, texts: pl.Series) -> pl.Series:
        """The texts with a sentence on each line, if that is what a segment is."""
        is_asked = self.segment == "sentence"
        return sentences.one_on_each_line(texts, self.sentence_rule) if is_asked else texts

    def split(self, texts: pl.Series) -> pl.Series:
        """The list of tokens in each text."""
        lists = self._matches(texts)
        may_have_runs = self.dictionary_runs and not spelling.is_plain(texts)
        has_runs = may_have_runs and lists.explode().str.contains(self.dictionary_runs).any()
        return self.encode(texts).as_lists() if has_runs else lists

    def encode(self, texts: pl.Series) -> TokenLists:
        encoded = TokenLists.of(self._matches(texts))
        if not self.dictionary_runs:
            return encoded
        found = pl.Series(encoded.words)
        runs = found.str.contains(self.dictionary_runs).arg_true()
        if runs.is_empty():
            return encoded
        spaced = breaking.with_spaces(found.gather(runs).str.join("\n").cast(pl.Binary)[0])
        lines = pl.Series(one_string(spaced)).str.split(" \n ")[0]
        return encoded.replacing(found.scatter(runs, lines).str.split(" "))

    def respell(self, texts: pl.Series) -> pl.Series:
        """Text cased and composed as the tokens are."""
        texts, spelt = self._spelling(texts)
        return texts.to_frame().select(spelt).to_series()

    def join(
        self, prompts: pl.Series, tokens: pl.Series, typography: Typography = USUAL
    ) -> pl.Series:
        """Each prompt as it was typed, followed by its list of tokens."""
        if self.keeps_spaces:
            return prompts + tokens.list.join("")
        texts = typography.continue_texts(prompts, tokens)
        if self.reads_prose:
            texts = joining.close_up_scripts(texts, lacks_tshegs=bool(self.dictionary_runs))
        return joining.after_prompts(prompts, texts)

    def _matches(self, texts: pl.Series) -> pl.Series:
        texts, spelt = self._spelling(texts)
        tokens = spelt.str.extract_all(self.pattern)
        if self.kept:
            tokens = tokens.list.filter(pl.element().str.contains(self.kept))
        return texts.to_frame().select(tokens).to_series()

    def _spelling(self, texts: pl.Series) -> tuple[pl.Series, pl.Expr]:
        """As one query, because for a prompt the price of each is all that counts."""
        text = pl.first()
        if self.composes:
            texts = spelling.composed(texts, self.ignored, self.variants)
        if self.lowers:
            text = text.str.to_lowercase()
        if self.replacements and not spelling.is_plain(texts):
            text = text.str.replace_many(self.replacements)
        if self.keeps_spaces and self.segment == "document":
            text = text.str.replace_all("\n", " ", literal=True)
        return texts, text


TOKENIZERS = {
    "words": Tokenizer(
        "words",
        words.PATTERN,
        composes=True,
        ignored=words.IGNORED,
        variants=words.VARIANTS,
        replacements=words.REPLACEMENTS,
        dictionary_runs=words.DICTIONARY_RUN,
        reads_prose=True,
    ),
    "ascii": Tokenizer("ascii", r"\b[a-zA-Z0-9]+\b|[.]"),
    "whitespace": Tokenizer("whitespace", r"[^ \t\n\v\f\r\x00]+", lowers=False, drops_markers=True),
    "chars": Tokenizer("chars", r"[^\n]", composes=True, keeps_spaces=True),
}


def matching(pattern: str) -> Tokenizer:
    """The tokenizer of `--token-pattern`. A match of nothing is no token."""
    return Tokenizer(
        "pattern",
        pattern,
        composes=True,
        replacements={"’": "'"},
        kept="(?s).",
        drops_markers=True,
        reads_prose=True,
        by_chunk=False,
    )


def wordlike(tokens: pl.Series) -> pl.Series:
    """Which tokens are worth showing to a reader: those with a letter or a digit."""
    return tokens.str.contains(WORDLIKE)
