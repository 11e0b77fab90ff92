"""The files in `flows/`, under a name that a project's own `flows` package cannot hide."""

from pathlib import Path
from typing import TYPE_CHECKING

__path__ = [str(Path(__file__).parents[2] / "flows")]

if TYPE_CHECKING:
    from flows import name_sequences, ngram_model, overlap, score_text, tokenize_corpus, train_names

    __all__ = [
        "name_sequences",
        "ngram_model",
        "overlap",
        "score_text",
        "tokenize_corpus",
        "train_names",
    ]
