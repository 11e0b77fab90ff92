"""A `model` run -> a model in memory."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from charlm.lm.model import smoothing
from charlm.lm.model.lexicon import Lexicon
from charlm.lm.model.ngrams import NgramModel
from charlm.runtime.memory import BudgetError
from charlm.runtime.workers import Workers
from charlm.storage.paths import open_to_read
from charlm.store.run import Metrics, Run, footer_of, read_files, stored_bytes
from charlm.text.options import TokenOptions
from charlm.tokens.stored import token_options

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
    options: TokenOptions

    @property
    def marked(self) -> bool:
        """Whether its segments have a beginning and an end."""
        return self.options.segment != "none"


@dataclass(frozen=True)
class StoredModel:
    """What a worker needs to load a model for itself."""

    files: list[list[Path]]
    """Of each order."""
    options: TokenOptions
    smoothing: str
    alpha: float
    metrics: Metrics

    @classmethod
    def of(cls, run: Run) -> Self:
        parameters, metrics = run.manifest.parameters, run.manifest.metrics
        files = [run.files(f"order_{n + 1}") for n in range(len(metrics["ngrams"]))]
        smoothing = "imported" if "from_arpa" in parameters else parameters["smoothing"]
        return cls(files, token_options(run), smoothing, parameters.get("alpha", 1.0), metrics)

    @property
    def is_stupid(self) -> bool:
        return self.smoothing == "stupid-backoff"

    def size(self) -> int:
        ngrams = self.metrics["ngrams"]
        listed = 8 * sum(ngrams) if self.smoothing == "imported" else 0
        return model_bytes(sum(ngrams), ngrams[0], stored_bytes(self.files[0], "token")) + listed

    def beside(self, workers: Workers, is_last_step: bool = False) -> Workers:
        try:
            return workers.beside(
                self.size(), "Querying this model", "make it smaller with --prune"
            )
        except BudgetError as refusal:
            raise refusal.final() if is_last_step else refusal from None

    def load(self) -> TextModel:
        order, each = len(self.files), Workers.local().stream
        if self.smoothing == "imported":
            interpolated = not self.metrics["negative_weights"]
            ngrams = smoothing.imported(self._column, order, interpolated, each)
        elif self.is_stupid:
            ngrams = smoothing.stupid_backoff(self._column, order, self.alpha, each)
        else:
            ngrams = smoothing.kneser_ney(self._column, self.metrics["discounts"], each)
        tokens = read_files(self.files[0], ["token"]).to_series()
        return TextModel(ngrams, Lexicon(tokens), self.options)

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
            with open_to_read(path) as stream:
                part = pq.ParquetFile(stream, metadata=footer).read([name], use_threads=False)
            column[start : start + footer.num_rows] = part[name].to_numpy()
        return column
