"""A `model` run -> a model in memory."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from charlm.lm.model import smoothing
from charlm.lm.model.lexicon import Lexicon
from charlm.lm.model.ngrams import NgramModel, StupidBackoff
from charlm.runtime.memory import BudgetError
from charlm.runtime.workers import Workers, once_per_process
from charlm.storage import storage_of
from charlm.store.run import Metrics, Run, footer_of, read_files, stored_bytes
from charlm.text.tokenizers import Tokenizer
from charlm.tokens.stored import tokenizer_of

BYTES_PER_NGRAM = 36
BYTES_PER_WORD = 40
COPIES_OF_A_WORD = 3


def model_bytes(ngrams: int, words: int, word_bytes: int) -> int:
    """The memory that a loaded model takes."""
    return ngrams * BYTES_PER_NGRAM + words * BYTES_PER_WORD + word_bytes * COPIES_OF_A_WORD


@dataclass(frozen=True)
class TextModel:
    ngrams: NgramModel
    lexicon: Lexicon
    tokenizer: Tokenizer


@dataclass(frozen=True)
class StoredModel:
    """What a worker needs to load a model for itself."""

    files: list[list[Path]]
    """Of each order."""
    tokenizer: Tokenizer
    smoothing: str
    alpha: float
    metrics: Metrics

    @classmethod
    def of(cls, run: Run) -> Self:
        manifest = run.manifest
        files = [run.files(f"order_{n + 1}") for n in range(len(manifest.metrics["ngrams"]))]
        alpha = manifest.parameters.get("alpha", 1.0)
        return cls(files, tokenizer_of(run), manifest.rules["smoothing"], alpha, manifest.metrics)

    @property
    def figures(self) -> tuple[str, str]:
        return (StupidBackoff if self.smoothing == "stupid-backoff" else NgramModel).figures

    def size(self) -> int:
        ngrams = self.metrics["ngrams"]
        listed = 8 * sum(ngrams) if self.smoothing == "imported" else 0
        own = model_bytes(sum(ngrams), ngrams[0], stored_bytes(self.files[0], "token"))
        return own + listed + self.tokenizer.memory

    def beside(self, workers: Workers, is_last_step: bool = False) -> Workers:
        try:
            return workers.beside(self.size(), "Querying this model", "shrink it with --prune")
        except BudgetError as refusal:
            raise refusal.final() if is_last_step else refusal from None

    def load(self) -> TextModel:
        order, each = len(self.files), Workers.local().stream
        match self.smoothing:
            case "imported":
                interpolated = not self.metrics["negative_weights"]
                ngrams = smoothing.imported(self._column, order, interpolated, each)
            case "stupid-backoff":
                ngrams = smoothing.stupid_backoff(self._column, order, self.alpha, each)
            case _:
                ngrams = smoothing.kneser_ney(self._column, self.metrics["discounts"], each)
        tokens = read_files(self.files[0], ["token"]).to_series()
        return TextModel(ngrams, Lexicon(tokens), self.tokenizer)

    shared = once_per_process(load)

    def _column(self, order: int, name: str) -> np.ndarray | None:
        """File by file into one array, because touching fresh memory costs more than decoding."""
        files = self.files[order - 1]
        footers = [footer_of(path) for path in files]
        schema = footers[0].schema.to_arrow_schema()
        if name not in schema.names:
            return None
        stored = pa.array([], schema.field(name).type).to_numpy().dtype
        # Counts are turned into weights where they lie.
        dtype = np.float64 if name == "count" and order > 1 else stored
        starts = np.cumsum([0, *(footer.num_rows for footer in footers)])
        column = np.empty(starts[-1], dtype)
        for path, footer, start in zip(files, footers, starts, strict=False):
            with storage_of(path).open_to_read(path) as stream:
                part = pq.ParquetFile(stream, metadata=footer).read([name], use_threads=False)
            column[start : start + footer.num_rows] = part[name].to_numpy()
        return column
