"""A corpus that is numbered already, read again with its records whole."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from charlm.arrays import files as array_files
from charlm.arrays.ragged import as_strings_array, offsets_of
from charlm.runtime.workers import Workers, once_per_process
from charlm.sources.batch import Batch, merge
from charlm.tokens.corpus import ShardedCorpus
from charlm.tokens.options import Reading
from charlm.tokens.pieces import Load, file_keys, map_loads

EXPANSION = 15
"""The memory that typing and writing records takes for each byte of a load."""


@dataclass(frozen=True)
class _Numbering:
    """Lies in a file, so that it travels to each worker once."""

    path: Path

    @once_per_process
    def loaded(self) -> tuple[dict[str, int], np.ndarray]:
        keys, firsts, codes = array_files.load(self.path, "keys", "firsts", "codes")
        return dict(zip(keys.to_pylist(), firsts.to_pylist(), strict=True)), codes.to_numpy()


@dataclass(frozen=True)
class Stretch:
    """Consecutive documents."""

    first_doc: int
    batch: Batch
    codes: np.ndarray
    """Their verdicts so far."""


@dataclass(frozen=True)
class Rereading:
    corpus: ShardedCorpus
    reading: Reading
    workers: Workers
    scratch: Path

    def map[Result](
        self, title: str, task: Callable[[Stretch], Result], codes: np.ndarray
    ) -> list[Result]:
        files, whole = list(self.corpus.source.files), replace(self.reading, whole=True)
        numbering = _Numbering(self.scratch / f"{os.urandom(8).hex()}.arrow")
        keys = as_strings_array(file_keys(files, whole))
        firsts = offsets_of(np.array(self.corpus.documents_by_file))
        array_files.save(numbering.path, {"keys": keys, "firsts": firsts[:-1], "codes": codes})
        work = partial(_with_numbers, numbering, task)
        return map_loads(title, work, files, whole, self.workers, EXPANSION)


def _with_numbers[Result](
    numbering: _Numbering, task: Callable[[Stretch], Result], load: Load
) -> Result:
    (firsts, codes), batch = numbering.loaded(), merge([piece.batch for piece in load])
    first = firsts[load[0].file] + load[0].first
    return task(Stretch(first, batch, codes[first : first + len(batch.rows)]))
