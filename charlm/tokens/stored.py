"""A published `tokens` run, as later flows read it: shard by shard, as ids."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from charlm.arrays import files as array_files
from charlm.options import Patterns
from charlm.runtime.workers import Workers, once_per_process
from charlm.store.draft import Draft
from charlm.store.manifest import Metrics
from charlm.store.run import Run, read_files, stored_bytes
from charlm.text.segments import Segments
from charlm.text.subwords import Subwords
from charlm.text.tokenizers import Tokenizer
from charlm.tokens.pieces import beside_files
from charlm.tokens.vocabulary import places_file

LAYOUT = "layout.json"
TOKENIZER = "tokenizer"
BYTES_PER_WORD = 45
COPIES_OF_A_WORD = 2
USUAL_WORD_BYTES = 20


def shard_file(number: int) -> str:
    return f"shards/{number:06d}.arrow"


def vocabulary_bytes(words: int, word_bytes: int) -> int:
    """The memory that counting takes for a vocabulary."""
    return words * BYTES_PER_WORD + word_bytes * COPIES_OF_A_WORD


@dataclass(frozen=True)
class Tokens:
    path: Path
    run: str
    tokenizer: Tokenizer
    metrics: Metrics
    vocabulary_files: list[Path]
    word_bytes: int
    """Of the whole vocabulary."""
    first_docs: list[int]
    """[shards + 1] The number of documents before each shard; likewise the next two."""
    first_segments: list[int]
    first_tokens: list[int]

    @classmethod
    def of(cls, run: Run) -> Self:
        layout = json.loads((run.path / LAYOUT).read_bytes())
        return cls(
            run.path,
            run.manifest.run,
            tokenizer_of(run),
            {k: v for k, v in run.manifest.metrics.items() if k != "tokenized_files"},
            run.files("vocabulary"),
            stored_bytes(run.files("vocabulary"), "token"),
            layout["documents"],
            layout["segments"],
            layout["tokens"],
        )

    @property
    def shards(self) -> range:
        return range(len(self.first_docs) - 1)

    @property
    def largest_shard(self) -> int:
        """In tokens."""
        return int(np.diff(self.first_tokens).max())

    @property
    def spelling_bytes(self) -> int:
        """What writing out one word takes beyond the usual, if the words are long."""
        return 4 * max(0, self.word_bytes // self.metrics["vocabulary"] - USUAL_WORD_BYTES)

    def beside_vocabulary(self, workers: Workers, copies: int = 1) -> Workers:
        size = vocabulary_bytes(self.metrics["vocabulary"], self.word_bytes) * copies
        size += self.tokenizer.memory  # If this process did the tokenizing, it is still loaded.
        return beside_files(workers, self.metrics["files"]).beside(size, "The vocabulary")

    @once_per_process
    def words(self) -> pa.Array:
        """The vocabulary, in byte order. Read in batches, as whole files take several copies."""
        chunks = []
        for path in self.vocabulary_files:
            with path.open("rb") as stream:
                file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
                batches = file.iter_batches(columns=["token"], use_threads=False)
                chunks += [batch["token"].cast(pa.large_string()) for batch in batches]
        words = pa.concat_arrays(chunks)
        del chunks
        pa.default_memory_pool().release_unused()
        return words

    @once_per_process
    def counts(self) -> np.ndarray:
        return read_files(self.vocabulary_files, ["count"]).to_series().to_numpy()

    def places(self, shard: int) -> np.ndarray:
        """The place in the vocabulary of each of a shard's own words."""
        return array_files.load_numbers(self.path / places_file(shard), "places")[0]

    def read(self, shard: int, *names: str) -> list[np.ndarray]:
        """Any of a shard's `ids`, `lengths` and `docs`, numbered within the shard."""
        return array_files.load_numbers(self.path / shard_file(shard), *names)

    def segments(self, shard: int) -> Segments:
        (words,) = array_files.load(self.path / shard_file(shard), "words")
        return Segments(words, *self.read(shard, "ids", "lengths", "docs"))

    def documents(self, shard: int) -> pl.DataFrame:
        return read_files([self.path / "documents" / f"part-{shard:06d}-{self.run}.parquet"])


def tokenizer_of(run: Run) -> Tokenizer:
    rule = run.checked(dict, run.manifest.rules.get("tokenizer"))
    shape = Subwords if "checksum" in rule else Tokenizer
    tokenizer = run.checked(shape, rule | {"file": run.path / TOKENIZER})
    run.checked(Patterns, tokenizer.foreign_patterns())
    return tokenizer


def kept_in(draft: Draft, tokenizer: Tokenizer) -> Tokenizer:
    """The tokenizer, with any file of its own copied into the run, where all workers find it."""
    if not isinstance(tokenizer, Subwords):
        return tokenizer
    draft.put(TOKENIZER, tokenizer.content())
    return replace(tokenizer, file=draft.path / TOKENIZER)
