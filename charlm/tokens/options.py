"""The options that choose a corpus and say how to read it."""

from dataclasses import dataclass, replace

from charlm.options import REQUIRED, Addresses, option
from charlm.sources import TextOptions
from charlm.store.manifest import Json
from charlm.store.run import digest
from charlm.store.schema import Table
from charlm.text.options import TokenOptions
from charlm.text.tokenizers import Tokenizer
from charlm.tokens.tables import RESERVED

DEFAULT_CORPUS = "python-docs"
CORPUS_HELP = "python-docs, brown, or a file, folder, glob, archive, http(s):// or s3:// address"


class CorpusChoice(TextOptions):
    """Corpus"""

    corpus: Addresses = option([], f"{CORPUS_HELP} (default: {DEFAULT_CORPUS})", title="SOURCE")


class GivenCorpus(TextOptions):
    """Corpus"""

    corpus: Addresses = option(REQUIRED, CORPUS_HELP, title="SOURCE", min_length=1)


@dataclass(frozen=True)
class Reading:
    """How a corpus's files become tokens."""

    options: TextOptions
    tokenizer: Tokenizer
    reserved: tuple[str, ...] = RESERVED
    """The names that a carried column must not take."""
    purpose: str = ""
    """Stands for all else that decides what is made of a file, such as the model that scores it."""
    whole: bool = False
    """Whether the documents come with their originals."""

    @classmethod
    def of(cls, given: TextOptions, tokenizer: Tokenizer) -> Reading:
        options = TextOptions.within(given)
        if options.unwrap == "auto" and not tokenizer.reads_prose:
            options = options.replace(unwrap="no")
        return cls(options, tokenizer)

    def to_fill(self, table: Table, *deciding: Json) -> Reading:
        """For a table with figures about each document, which depend on what is `deciding`."""
        reserved = (*RESERVED, *(column.name for column in table.columns))
        return replace(self, reserved=reserved, purpose=digest(table.name, *deciding))


class CorpusOptions(TokenOptions, CorpusChoice):
    pass
