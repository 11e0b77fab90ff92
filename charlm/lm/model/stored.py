"""A `model` run -> a model to query: Parquet is turned into a trie once, which is then mapped."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow.parquet as pq

from charlm.arrays.hashing import StringTable
from charlm.arrays.mapped import Allocate, Arrays, in_memory, in_temporary_file, made_by
from charlm.arrays.ragged import spans_of
from charlm.errors import InputError
from charlm.lm.model import building
from charlm.lm.model.facts import LISTED, ModelFacts
from charlm.lm.model.lexicon import Lexicon
from charlm.lm.model.ngrams import NgramModel, StupidBackoff
from charlm.lm.model.trie import Trie
from charlm.ngram.ids import BEGIN
from charlm.runtime.memory import SMALLEST_SHARE, BudgetError
from charlm.runtime.progress import progress
from charlm.runtime.stopping import stop_if_asked
from charlm.runtime.workers import Workers, once_per_process
from charlm.storage import storage_of
from charlm.store.derived import derived
from charlm.store.manifest import Metrics
from charlm.store.run import Run, damaged, footer_of, read_files, stored_bytes
from charlm.text.short import ShortTexts
from charlm.text.tokenizers import Tokenizer
from charlm.tokens.stored import tokenizer_of

BYTES_PER_NGRAM = 36
BYTES_PER_WORD = 100
COPIES_OF_A_WORD = 3
ROWS_AT_ONCE = 1 << 18


def lexicon_bytes(words: int, word_bytes: int) -> int:
    """The memory that a model takes beside its mapped files."""
    return words * BYTES_PER_WORD + word_bytes * COPIES_OF_A_WORD


@dataclass(frozen=True)
class TextModel:
    ngrams: NgramModel
    lexicon: Lexicon
    tokenizer: Tokenizer
    run: Path

    @cached_property
    def short_texts(self) -> ShortTexts:
        return ShortTexts(self.tokenizer)


@dataclass(frozen=True)
class StoredModel:
    """What a worker needs to load a model for itself."""

    files: list[list[Path]]
    """Of each order."""
    tokenizer: Tokenizer
    smoothing: str
    alpha: float
    metrics: Metrics
    run: Path
    unkept: Allocate | None = None
    """Where a draft's lookup lies, which no later job could use."""

    @classmethod
    def of(cls, run: Run) -> Self:
        facts = ModelFacts.of(run)
        files = [run.files(f"order_{n + 1}") for n in range(len(facts.ngrams))]
        metrics = run.manifest.metrics
        return cls(files, tokenizer_of(run), facts.smoothing, facts.alpha, metrics, run.path)

    @property
    def is_stupid(self) -> bool:
        return self.smoothing == "stupid-backoff"

    @property
    def has_counts(self) -> bool:
        """Whether it can be given other discounts."""
        return self.smoothing == "kneser-ney"

    @property
    def rows(self) -> int:
        """Its n-grams, with any that an imported file left out but needs."""
        return sum(footer_of(file).num_rows for files in self.files for file in files) - BEGIN

    @property
    def figures(self) -> tuple[str, str]:
        return (StupidBackoff if self.is_stupid else NgramModel).figures

    def must_share_tokens_with(self, other: StoredModel) -> None:
        if difference := self.tokenizer.difference_from(other.tokenizer):
            names = " and ".join(model.run.parent.parent.name for model in (self, other))
            raise InputError(
                f"The models {names} cut text into different tokens: {difference}. "
                "Make them with the same options."
            )

    def must_give_probabilities(self, user: str) -> None:
        if self.is_stupid:
            raise InputError(f"{user} needs probabilities, which stupid backoff does not give.")

    def size(self) -> int:
        words = lexicon_bytes(self.metrics["ngrams"][0], stored_bytes(self.files[0], "token"))
        return words + self.tokenizer.memory

    def beside(self, workers: Workers, is_last_step: bool = False) -> Workers:
        try:
            return workers.beside(self.size(), "The model's vocabulary", "use --max-vocabulary")
        except BudgetError as refusal:
            raise refusal.final() if is_last_step else refusal from None

    def as_draft(self, workers: Workers) -> tuple[Self, Workers]:
        """Its lookup stays in memory if that leaves half the room. Also the workers that remain."""
        workers, size = self.beside(workers, True), sum(self.metrics["ngrams"]) * BYTES_PER_NGRAM
        if size > (workers.free - SMALLEST_SHARE) // 2:
            return replace(self, unkept=in_temporary_file), workers
        return replace(self, unkept=in_memory), workers.beside(size, "The model")

    def counted(self) -> TextModel:
        """In memory, with counts where the probabilities go, until `building.kneser_ney`."""
        return self._made_of(made_by(partial(self._build, finish=False), in_memory))

    def load(self) -> TextModel:
        own = ["unigram_counts", "firsts"] if self.is_stupid else []
        names = [*Trie._fields, *StringTable._fields, "bounds", *own]
        if self.unkept:
            return self._made_of(made_by(self._build, self.unkept))
        return self._made_of(derived(self.run, "lookup", names, self._build))

    def _made_of(self, arrays: Arrays) -> TextModel:
        trie = Trie(*(arrays[name] for name in Trie._fields))
        table = StringTable(*(arrays[name] for name in StringTable._fields))
        ngrams = NgramModel(trie, arrays["bounds"])
        if self.is_stupid:
            counts, firsts = arrays["unigram_counts"], arrays["firsts"]
            ngrams = StupidBackoff(trie, ngrams.bounds, self.alpha, counts, firsts)
        return TextModel(ngrams, Lexicon(table), self.tokenizer, self.run)

    shared = once_per_process(load)

    def _build(self, allocate: Allocate, finish: bool = True) -> None:
        def keep(name: str, values: np.ndarray) -> None:
            allocate(name, len(values), values.dtype.type)[:] = values

        each = Workers.local().stream
        with progress("Preparing the model's lookup"):
            sizes = [[footer_of(file).num_rows for file in files] for files in self.files]
            model = building.empty_model(list(map(sum, sizes)), allocate)
            keep("bounds", model.bounds)
            for name, values in self._table()._asdict().items():
                keep(name, values)
            homes = building.homes(model.trie)
            if self.is_stupid:
                homes["first"] = allocate("firsts", len(model.trie.words), np.int64)
            # Imported unigrams have only weights. In format 1, so have all other rows.
            is_listed = "probability" in footer_of(self.files[-1][0]).schema.names
            homes["weight"] = model.trie.probabilities[: model.words if is_listed else None]
            files = [file for files in self.files for file in files]
            firsts = np.cumsum([0, *(size for own in sizes for size in own)]).tolist()
            list(each(partial(_read_into, homes), zip(files, firsts, strict=False)))
            if order := building.link(model):
                raise damaged(self.files[order - 1][0].parent)
            if self.is_stupid:
                keep("unigram_counts", np.r_[0, model.trie.probabilities[1 : model.words]])
                building.stupid_backoff(model, each)
            elif self.smoothing == LISTED:
                building.imported(model, is_listed, each)
            elif finish:
                building.kneser_ney(model, self.metrics["discounts"], each)

    def _table(self) -> StringTable:
        tokens = read_files(self.files[0], ["token"]).to_series().rechunk()
        table, _ = StringTable.of(*spans_of(tokens.to_arrow()))
        if len(table.heads) != len(tokens):
            raise damaged(self.files[0][0])
        return table


def _read_into(homes: dict[str, np.ndarray], placed: tuple[Path, int]) -> None:
    """Copy a file's columns to their homes, from a row on."""
    path, first = placed
    with storage_of(path).open_to_read(path) as stream:
        file = pq.ParquetFile(stream)
        names = [name for name in file.schema_arrow.names if len(homes.get(name, ())) > first]
        for batch in file.iter_batches(ROWS_AT_ONCE, columns=names, use_threads=False):
            stop_if_asked()
            for name in names:
                homes[name][first : first + len(batch)] = batch[name].to_numpy()
            first += len(batch)
