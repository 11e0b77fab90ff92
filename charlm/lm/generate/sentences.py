"""A model and prompts -> whole, new, different sentences, found in rounds of attempts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import polars as pl

from charlm.lm.generate.attempts import Attempts
from charlm.lm.generate.prompts import Prompts
from charlm.lm.generate.proofs import proofread, typography_for
from charlm.lm.generate.ranking import ranking_of
from charlm.lm.generate.sampler import Sampler
from charlm.lm.generate.traits import Traits
from charlm.lm.model.stored import TextModel
from charlm.lm.options import DrawOptions
from charlm.options import seed_or_fresh
from charlm.runtime.progress import Advance, log
from charlm.runtime.workers import Workers

MARGIN, ROOMY_RUN = 3, 7
"""The corpus may have a passage with other punctuation, which no n-gram shows. So runs stay this
far below `--max-overlap`, where that leaves them room."""
PATIENCE, PATIENCE_PER_SENTENCE = 300, 100
"""The attempts that one prompt gets, before they are made more freely or given up."""
TOKENS_IN_A_TASK = 500_000
LONGEST_PLANNED = 200
TASKS_IN_A_ROUND = 16
SENTENCES_HELD = 100_000
BYTES_PER_SENTENCE = 24


class Writer:
    def __init__(self, model: TextModel) -> None:
        self.model, self.traits = model, Traits.of(model)
        self.typography = typography_for(model, self.traits)
        self.sampler = Sampler(model.ngrams, ranking_of(model, Workers.local()), backs_off=False)

    def sentences(
        self, prompts: list[str], options: DrawOptions, workers: Workers, advance: Advance
    ) -> Iterator[pl.DataFrame]:
        """The rows of `texts`, prompt by prompt."""
        wanted, at_once = options.count * len(prompts), max(1, SENTENCES_HELD // options.count)
        workers.require(wanted * BYTES_PER_SENTENCE, "This --count", "ask for fewer")
        request = _Request(
            self, options, np.random.default_rng(seed_or_fresh(options.seed)), workers
        )
        for first in range(0, len(prompts), at_once):
            own = prompts[first : first + at_once]
            parts = request.rounds(Prompts.of(own, self.model, self.traits, options.max_overlap))
            if len(own) > 1:
                parts = iter([pl.concat(parts).sort("number", maintain_order=True)])
            for rows in parts:
                advance(rows.height * options.max_tokens)
                yield rows.drop("number")
        if request.found < wanted:
            log.warning(
                f"Found {request.found:,} of {wanted:,} sentences that are whole and new. Try a "
                "larger corpus, --max-tokens or --max-overlap; or --unfiltered, for plain draws."
            )

    def ways(self, options: DrawOptions) -> list[Attempts]:
        """A small corpus or a rare prompt may have no new sentence but in a later way."""
        way = partial(Attempts, self.model, self.traits, self.sampler, options)
        most = options.max_overlap
        cautious = max(most - MARGIN, min(most, ROOMY_RUN))
        return [
            way(fewest_words=2, most_copied=cautious),
            way(fewest_words=2, most_copied=most, strays=True),
            way(fewest_words=1, most_copied=most, strays=True),
        ]


@dataclass
class _Request:
    """The state of one request."""

    writer: Writer
    options: DrawOptions
    rng: np.random.Generator
    workers: Workers
    seen: np.ndarray = field(default_factory=lambda: np.zeros(0, np.uint64))
    """The sorted hashes of the texts so far."""

    @property
    def found(self) -> int:
        return len(self.seen)

    def rounds(self, prompts: Prompts) -> Iterator[pl.DataFrame]:
        """What each round finds, with the `number` of each sentence's prompt."""
        missing = np.full(len(prompts.typed), self.options.count)
        in_a_task = TOKENS_IN_A_TASK // min(self.options.max_tokens, LONGEST_PLANNED)
        for way in self.writer.ways(self.options):
            tried, found = np.zeros_like(missing), np.zeros_like(missing)
            while (planned := _planned(missing, tried, found, TASKS_IN_A_ROUND * in_a_task)).any():
                numbers = np.repeat(np.arange(len(planned)), planned)
                parts = np.array_split(numbers, -(-len(numbers) // in_a_task))
                tasks = zip(parts, self.rng.spawn(len(parts)), strict=True)
                passed = self.workers.stream(partial(self._attempt, way, prompts), tasks)
                rows = self._wanted(pl.concat(passed), missing)
                gained = np.bincount(rows["number"].to_numpy(), minlength=len(missing))
                missing, tried, found = missing - gained, tried + planned, found + gained
                yield rows

    def _attempt(
        self, way: Attempts, prompts: Prompts, task: tuple[np.ndarray, np.random.Generator]
    ) -> pl.DataFrame:
        numbers, rng = task
        done = way.finish(prompts.attempts(numbers), rng)
        done = done._replace(number=numbers[done.number])
        rows = proofread(done, prompts, way.model, way.traits, self.writer.typography)
        return rows.with_columns(key=rows["text"].str.to_lowercase().hash())

    def _wanted(self, rows: pl.DataFrame, missing: np.ndarray) -> pl.DataFrame:
        """Those that are new and still needed. They are noted as seen."""
        keys = rows["key"].to_numpy()
        is_new = self.seen.searchsorted(keys) == self.seen.searchsorted(keys, side="right")
        rows = rows.filter(rows["key"].is_first_distinct() & pl.Series(is_new))
        needed = pl.Series(missing).gather(rows["number"])
        rows = rows.filter(pl.int_range(pl.len()).over("number") < needed)
        keys = np.sort(rows["key"].to_numpy())
        self.seen = np.insert(self.seen, self.seen.searchsorted(keys), keys)
        return rows.drop("key")


def _planned(missing: np.ndarray, tried: np.ndarray, found: np.ndarray, most: int) -> np.ndarray:
    """The next round's attempts for each prompt, by its yield so far; and `most` in all."""
    # Before any attempt, one in three is taken to pass.
    needed = np.ceil((1.05 * missing + 2) * (tried + 3) / (found + 1)).astype(np.int64)
    patience = PATIENCE + PATIENCE_PER_SENTENCE * found - tried
    planned = np.clip(patience, 0, needed) * (missing > 0)
    return np.clip(most - (planned.cumsum() - planned), 0, planned)
