"""A model and prompts -> samples. Plain draws are made here, all advancing together."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from charlm.arrays.ragged import as_string_lists, offsets_of
from charlm.lm.generate.ranking import ranking_of
from charlm.lm.generate.sampler import Sampler
from charlm.lm.generate.sentences import Writer
from charlm.lm.model.contexts import context_tokens, states_after
from charlm.lm.model.stored import TextModel
from charlm.lm.options import DrawOptions
from charlm.ngram.ids import END
from charlm.options import seed_or_fresh
from charlm.runtime.progress import Advance
from charlm.runtime.stopping import stop_if_asked
from charlm.runtime.workers import Workers

TOKENS_IN_A_BLOCK = 2_000_000
USUAL_LENGTH = 50
"""Blocks are planned for samples this long, however high `max_tokens` is."""


class Generator:
    def __init__(self, model: TextModel) -> None:
        self.model = model

    @cached_property
    def sampler(self) -> Sampler:
        return Sampler(self.model.ngrams, ranking_of(self.model, Workers.local()))

    @cached_property
    def _writer(self) -> Writer:
        return Writer(self.model)

    def generate(
        self, options: DrawOptions, workers: Workers, advance: Advance = lambda amount: None
    ) -> Iterator[pl.DataFrame]:
        """The rows of `texts`, block by block. Each sample advances by `max_tokens` in all."""
        prompts = options.prompt or [""]
        if not options.is_plain:
            return self._writer.sentences(prompts, options, workers, advance)
        contexts = context_tokens(self.model, prompts)
        draws = _Draws(
            self.model,
            options,
            pl.Series("prompt", prompts),
            states_after(self.model, contexts),
            np.array([len(tokens) + self.model.tokenizer.marked for tokens in contexts]),
            seed_or_fresh(options.seed),
            self.sampler,
            advance,
        )
        # Without an end marker, every sample runs to the limit.
        most = options.max_tokens
        length = min(most, USUAL_LENGTH) if self.model.tokenizer.marked else most
        return draws.blocks(range(len(prompts) * options.count), length, workers)


@dataclass(frozen=True)
class _Draws:
    """One request for samples, which are numbered prompt by prompt."""

    model: TextModel
    options: DrawOptions
    prompts: pl.Series
    states: np.ndarray
    known: np.ndarray
    """[prompts] The words that each has so far."""
    seed: int
    sampler: Sampler
    advance: Advance

    def blocks(self, samples: range, length: int, workers: Workers) -> Iterator[pl.DataFrame]:
        """Planned for samples of this length. A block that outgrows the plan is cut smaller."""
        size = _block_size(len(samples), length)
        blocks = [samples[first : first + size] for first in range(0, len(samples), size)]
        for block, rows in zip(blocks, workers.stream(self._block, blocks), strict=True):
            if rows is None:
                longer = min(8 * TOKENS_IN_A_BLOCK // len(block), self.options.max_tokens)
                yield from self.blocks(block, longer, workers)
            else:
                yield rows

    def _block(self, samples: range) -> pl.DataFrame | None:
        of_prompt = np.arange(samples.start, samples.stop) // self.options.count
        drawn = self._samples(of_prompt, np.random.default_rng([self.seed, samples.start]))
        if drawn is None:
            return None
        (tokens, scores), typed = drawn, self.prompts.gather(of_prompt)
        texts = self.model.tokenizer.join(typed, tokens)
        figure = self.model.ngrams.figures[0]
        return pl.DataFrame({"prompt": typed, "tokens": tokens, "text": texts, figure: scores})

    def _samples(
        self, of_prompt: np.ndarray, rng: np.random.Generator
    ) -> tuple[pl.Series, np.ndarray] | None:
        """Each sample's list of tokens and its log10 score; nothing if they grow too many."""
        count, most = len(of_prompt), self.options.max_tokens
        state, known, going = self.states[of_prompt], self.known[of_prompt], np.arange(count)
        scores, lengths = np.zeros(count), np.zeros(count, np.int64)
        steps: list[tuple[np.ndarray, np.ndarray]] = []
        room = 2 * TOKENS_IN_A_BLOCK
        for step in range(most):
            stop_if_asked()
            words = self.sampler.draw(state, self.options.temperature, self.options.top_k, rng)
            state, probabilities = self.model.ngrams.step(state, words, known + step)
            scores[going] += np.log10(probabilities)
            goes_on = np.flatnonzero(words != END)
            self.advance(len(going) + (len(going) - len(goes_on)) * (most - step - 1))
            going = going.take(goes_on)
            known = known.take(goes_on)
            state = state.take(goes_on)
            steps.append((going, words.take(goes_on)))
            lengths[going] = step + 1
            if (room := room - len(going)) < 0:
                self.advance(len(going) * (most - step - 1) - count * most)
                return None
            if not len(going):
                break
        offsets = offsets_of(lengths)
        ids = np.empty(offsets[-1], np.int32)
        for step, (samples, words) in enumerate(steps):
            ids[offsets.take(samples) + step] = words
        return as_string_lists(self.model.lexicon.tokens[ids], lengths), scores


def _block_size(samples: int, length: int) -> int:
    """Each block has its own random numbers, so its size must not depend on the machine."""
    blocks = math.ceil(samples * length / TOKENS_IN_A_BLOCK)
    return math.ceil(samples / (blocks + blocks % 2 if blocks > 1 else 1))
