"""The options that choose a corpus and say how to read it."""

from typing import Annotated

from pydantic import Field

from charlm.options import Addresses
from charlm.sources import TextOptions
from charlm.text.options import TokenOptions

DEFAULT_CORPUS = "python-docs"
CORPUS_HELP = "python-docs, brown, or a file, folder, glob, archive, http(s):// or s3:// address"


class CorpusChoice(TextOptions):
    """Corpus"""

    corpus: Annotated[
        Addresses, Field(description=f"{CORPUS_HELP} (default: {DEFAULT_CORPUS})")
    ] = Field(default=[])

    @property
    def corpora(self) -> list[str]:
        return self.corpus or [DEFAULT_CORPUS]

    def default_source(self) -> tuple[str, str] | None:
        return None if self.corpus else ("--corpus", DEFAULT_CORPUS)


class CorpusOptions(TokenOptions, CorpusChoice):
    def reading(self) -> TextOptions:
        """The reader's options. Only under `words` is a file unwrapped without being asked."""
        options = TextOptions.within(self)
        if self.unwrap == "auto" and self.tokenizer != "words":
            return options.model_copy(update={"unwrap": "no"})
        return options
