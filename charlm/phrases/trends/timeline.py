"""The documents of a corpus, in the order of time."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from charlm.arrays import files as array_files
from charlm.arrays.compiled import Floats, Int32s
from charlm.errors import InputError
from charlm.phrases.grouping.groups import Groups, in_their_order
from charlm.runtime.workers import Workers, once_per_process


class Documents(NamedTuple):
    """Sorted by time. Those without a time or a token come last, and do not count."""

    times: Int32s
    tokens: Int32s
    totals: Floats
    """[times] The tokens of each."""


@dataclass(frozen=True)
class Timeline:
    groups: Groups
    names: list[str]
    """Of the groups that have tokens, in order."""
    file: Path

    @classmethod
    def of(cls, groups: Groups, totals: pl.DataFrame, scratch: Path, workers: Workers) -> Timeline:
        names = in_their_order(totals.filter(pl.col("tokens") > 0)["group"].drop_nulls()).to_list()
        if len(names) < 2:
            raise InputError(f"Trends need text in two groups of --by {groups.by}.")
        timeline = cls(groups, names, scratch / "timeline.arrow")
        found = workers.map("Dating documents", timeline.dated, list(groups.tokens.shards))
        times, tokens = map(np.concatenate, zip(*found, strict=True))
        by_time = np.argsort(times, kind="stable")
        numbers = np.empty(len(times), np.int32)
        numbers[by_time] = np.arange(len(times))
        sums = np.bincount(times, tokens)[: len(names)]
        documents = Documents(times[by_time], tokens[by_time], sums)
        array_files.save(timeline.file, {"numbers": numbers, **documents._asdict()})
        return timeline

    def dated(self, shard: int) -> tuple[np.ndarray, np.ndarray]:
        """The time and the tokens of each of its documents."""
        places = {name: time for time, name in enumerate(self.names)}
        by_group = [places.get(name, len(places)) for name in self.groups.names().to_list()]
        times, tokens = np.array(by_group).take(self.groups(shard)), self.groups.sizes(shard)
        return np.where(tokens, times, len(places)).astype(np.int32), tokens.astype(np.int32)

    @once_per_process
    def loaded(self) -> tuple[np.ndarray, Documents, tuple[int, float, float]]:
        """Each document's number by time; the documents; and their count, mean time and spread."""
        numbers, *arrays = array_files.load_numbers(self.file, "numbers", *Documents._fields)
        times = arrays[0][arrays[0] < len(self.names)]
        return numbers, Documents(*arrays), (len(times), float(times.mean()), float(times.std()))

    def numbers(self, shard: int) -> np.ndarray:
        firsts = self.groups.tokens.first_docs
        return self.loaded()[0][firsts[shard] : firsts[shard + 1]]
