"""A published `tokens` run, as later flows read it: shard by shard, as ids."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from charlm.store import arrays
from charlm.store.run import Metrics, Run, scan_files
from charlm.text.options import TokenOptions
from charlm.text.segments import Segments
from charlm.text.tokenizers import wordlike
from charlm.tokens.pieces import beside_files
from charlm.tokens.vocabulary import places_file
from charlm.workers import Workers, once_per_process

LAYOUT = "layout.json"
BYTES_PER_WORD = 50


def shard_file(number: int) -> str:
    return f"shards/{number:06d}.arrow"


@dataclass(frozen=True)
class Tokens:
    path: Path
    options: TokenOptions
    metrics: Metrics
    vocabulary_file: Path
    first_docs: list[int]
    """[shards + 1] The number of documents before each shard; likewise the next two."""
    first_segments: list[int]
    first_tokens: list[int]

    @classmethod
    def of(cls, run: Run) -> Self:
        layout = json.loads((run.path / LAYOUT).read_bytes())
        return cls(
            run.path,
            token_options(run),
            {k: v for k, v in run.manifest.metrics.items() if k != "tokenized_files"},
            run.files("vocabulary")[0],
            layout["documents"],
            layout["segments"],
            layout["tokens"],
        )

    @property
    def shards(self) -> range:
        return range(len(self.first_docs) - 1)

    def beside_vocabulary(self, workers: Workers, copies: int = 1) -> Workers:
        workers = beside_files(workers, self.metrics["files"])
        return workers.beside(
            self.metrics["vocabulary"] * BYTES_PER_WORD * copies, "The vocabulary"
        )

    def words(self) -> pa.Array:
        """The vocabulary, in byte order."""
        return once_per_process(_read_words, self.vocabulary_file)

    def counts(self) -> np.ndarray:
        return once_per_process(_read_counts, self.vocabulary_file)

    def wordlike(self) -> np.ndarray:
        return once_per_process(_read_wordlike, self.vocabulary_file)

    def places(self, shard: int) -> np.ndarray:
        """The place in the vocabulary of each of a shard's own words."""
        return arrays.load_numbers(self.path / places_file(shard), "places")[0]

    def read(self, shard: int, *names: str) -> list[np.ndarray]:
        """Any of a shard's `ids`, `lengths` and `docs`, numbered within the shard."""
        return arrays.load_numbers(self.path / shard_file(shard), *names)

    def segments(self, shard: int) -> Segments:
        (words,) = arrays.load(self.path / shard_file(shard), "words")
        return Segments(words, *self.read(shard, "ids", "lengths", "docs"))

    def documents(self, shard: int) -> pl.DataFrame:
        name = self.vocabulary_file.name.replace("000000", f"{shard:06d}", 1)
        return scan_files([self.path / "documents" / name]).collect()


def token_options(run: Run) -> TokenOptions:
    return TokenOptions.parse(**{n: run.manifest.parameters[n] for n in TokenOptions.model_fields})


def _read_words(file: Path) -> pa.Array:
    with file.open("rb") as stream:
        return pq.ParquetFile(stream).read(["token"], use_threads=False)["token"].combine_chunks()


def _read_counts(file: Path) -> np.ndarray:
    return scan_files([file]).select("count").collect().to_series().to_numpy()


def _read_wordlike(file: Path) -> np.ndarray:
    return wordlike(pl.Series(once_per_process(_read_words, file))).to_numpy()
