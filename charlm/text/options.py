"""How text becomes segments of tokens."""

from dataclasses import replace
from typing import Literal

from charlm.options import Options, option
from charlm.text.tokenizers import TOKENIZERS, Segmenting, Tokenizer

TokenizerName = Literal["words", "ascii", "whitespace", "chars"]


class TokenOptions(Options):
    """Tokenizing"""

    tokenizer: TokenizerName = option("words", "What counts as a token")
    keep_case: bool = option(False, "Do not lower-case")
    segment: Segmenting = option("line", "The span that no n-gram crosses")

    def as_tokenizer(self) -> Tokenizer:
        rule = TOKENIZERS[self.tokenizer]
        return replace(rule, lowers=rule.lowers and not self.keep_case, segment=self.segment)
