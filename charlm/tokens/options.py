"""The options that choose a corpus and say how to read it."""

from dataclasses import dataclass

from charlm.options import Addresses, option
from charlm.sources import TextOptions
from charlm.text.options import TokenOptions
from charlm.text.tokenizers import Tokenizer

DEFAULT_CORPUS = "python-docs"
CORPUS_HELP = "python-docs, brown, or a file, folder, glob, archive, http(s):// or s3:// address"


class CorpusChoice(TextOptions):
    """Corpus"""

    corpus: Addresses = option([], f"{CORPUS_HELP} (default: {DEFAULT_CORPUS})")


@dataclass(frozen=True)
class Reading:
    """How a corpus's files become tokens."""

    options: TextOptions
    tokenizer: Tokenizer

    @classmethod
    def of(cls, given: TextOptions, tokenizer: Tokenizer) -> "Reading":
        options = TextOptions.within(given)
        if options.unwrap == "auto" and not tokenizer.reads_prose:
            options = options.replace(unwrap="no")
        return cls(options, tokenizer)


class CorpusOptions(TokenOptions, CorpusChoice):
    pass
