"""A `model` run -> a model in memory."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from charlm.errors import InputError
from charlm.lm import smoothing
from charlm.lm.lexicon import Lexicon
from charlm.lm.model import NgramModel
from charlm.store.paths import children, open_to_read
from charlm.store.run import Metrics, Run, footer_of, scan_files
from charlm.text.options import TokenOptions
from charlm.tokens.stored import token_options
from charlm.workers import Workers

BYTES_PER_NGRAM = 36
BYTES_PER_WORD = 40


@dataclass(frozen=True)
class TextModel:
    ngrams: NgramModel
    lexicon: Lexicon
    options: TokenOptions
    can_generate: bool

    @property
    def marked(self) -> bool:
        """Whether its segments have a beginning and an end."""
        return self.options.segment != "none"


@dataclass(frozen=True)
class StoredModel:
    """What a worker needs to load a model for itself."""

    path: Path
    options: TokenOptions
    smoothing: str
    alpha: float
    metrics: Metrics

    @classmethod
    def of(cls, run: Run) -> Self:
        parameters = run.manifest.parameters
        if not run.is_whole():
            raise InputError(f"{run.path} lacks some of the files that its manifest lists.")
        smoothing = "imported" if "from_arpa" in parameters else parameters["smoothing"]
        alpha = parameters.get("alpha", 1.0)
        return cls(run.path, token_options(run), smoothing, alpha, run.manifest.metrics)

    @property
    def is_stupid(self) -> bool:
        return self.smoothing == "stupid-backoff"

    def beside(self, workers: Workers) -> Workers:
        ngrams = self.metrics["ngrams"]
        size = sum(ngrams) * BYTES_PER_NGRAM + ngrams[0] * BYTES_PER_WORD
        return workers.beside(size, "Querying this model", "make it smaller with --prune")

    def load(self) -> TextModel:
        order, each = len(self.metrics["ngrams"]), Workers.local().stream
        if self.smoothing == "imported":
            ngrams = smoothing.imported(self._column, order, each)
        elif self.is_stupid:
            ngrams = smoothing.stupid_backoff(self._column, order, self.alpha, each)
        else:
            ngrams = smoothing.kneser_ney(self._column, self.metrics["discounts"], each)
        tokens = scan_files(self._files(1)).select("token").collect().to_series()
        return TextModel(
            ngrams, Lexicon(tokens), self.options, not self.metrics.get("negative_weights")
        )

    def _files(self, order: int) -> list[Path]:
        return [
            file
            for file in children(self.path / f"order_{order}")
            if file.name.startswith("part-") and file.suffix == ".parquet"
        ]

    def _column(self, order: int, name: str) -> np.ndarray | None:
        """File by file into one array, because touching fresh memory costs more than decoding."""
        files = self._files(order)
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
