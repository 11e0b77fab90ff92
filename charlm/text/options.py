"""How text becomes segments of tokens."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, model_validator

from charlm.errors import InputError, MissingError
from charlm.options import Options, Pattern, option
from charlm.sources import Source, redact, resolve
from charlm.storage import location
from charlm.text.rules import sentences
from charlm.text.subwords import Subwords
from charlm.text.tokenizers import TOKENIZERS, WORDLIKE, Segmenting, Tokenizer, matching

TOKENIZER_HELP = f"{', '.join(TOKENIZERS)}, a tokenizer.json or a SentencePiece model"
NameOrFile = Annotated[str, BeforeValidator(lambda v: str(v) if isinstance(v, Path) else v)]


class TokenOptions(Options):
    """Tokenizing"""

    tokenizer: NameOrFile = option("words", TOKENIZER_HELP, title="NAME|FILE")
    token_pattern: Pattern = option(
        None, "A regular expression whose matches are the tokens", title="REGEX"
    )
    keep_case: bool = option(False, "Do not lower-case")
    no_punctuation: bool = option(False, "Drop the tokens without a letter or digit")
    segment: Segmenting = option("line", "The span that no n-gram crosses")

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if self.token_pattern and self.tokenizer != "words":
            raise ValueError("Give either --tokenizer or --token-pattern.")
        if self.no_punctuation and self.tokenizer not in TOKENIZERS:
            raise ValueError("--no-punctuation needs whole words: a subword can be half a letter.")
        return self

    def as_tokenizer(self, fetch: Callable[[str], Source] = resolve) -> Tokenizer:
        if self.token_pattern:
            rule = matching(self.token_pattern)
        else:
            rule = TOKENIZERS.get(self.tokenizer) or self._from_file(fetch)
        rule = replace(rule, lowers=rule.lowers and not self.keep_case, segment=self.segment)
        if self.no_punctuation:
            # Between characters, spaces and accents are part of what is said.
            rule = replace(rule, kept=rf"{WORDLIKE}|[\p{{M}} ]" if rule.keeps_spaces else WORDLIKE)
        return replace(rule, sentence_rule=sentences.RULE) if self.segment == "sentence" else rule

    def _from_file(self, fetch: Callable[[str], Source]) -> Tokenizer:
        try:
            file, *others = fetch(self.tokenizer).files
        except MissingError:
            shown = redact(self.tokenizer)
            raise InputError(f"--tokenizer: {shown} is not there. Give {TOKENIZER_HELP}.") from None
        if others:
            raise InputError("--tokenizer: give one file, such as the folder's tokenizer.json.")
        return Subwords.of(file.name, location(file.location))
