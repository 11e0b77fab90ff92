"""How text becomes segments of tokens."""

from typing import Annotated, Literal

from pydantic import Field

from charlm.options import Options

Tokenizer = Literal["words", "ascii", "whitespace", "chars"]
Segmenting = Literal["line", "sentence", "document", "none"]


class TokenOptions(Options):
    """Tokenizing"""

    tokenizer: Annotated[Tokenizer, Field(description="What counts as a token")] = "words"
    keep_case: Annotated[bool, Field(description="Do not lower-case")] = False
    segment: Annotated[
        Segmenting,
        Field(description="The span that no n-gram crosses"),
    ] = "line"
