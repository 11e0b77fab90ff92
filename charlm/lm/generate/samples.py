"""A model and prompts -> samples, all advancing together, one token a step."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

import numpy as np
import polars as pl

from charlm.arrays.drawing import reshape
from charlm.arrays.ragged import as_string_lists, offsets_of
from charlm.lm.generate.followers import Followers, followers_of
from charlm.lm.generate.sampler import Sampler
from charlm.lm.model.contexts import context_ids, state_after
from charlm.lm.model.stored import TextModel
from charlm.lm.options import DrawOptions
from charlm.ngram.ids import END
from charlm.options import seed_or_fresh
from charlm.runtime.progress import Advance
from charlm.runtime.stopping import stop_if_asked
from charlm.runtime.workers import Workers

Choices = Callable[[tuple[int, ...]], tuple[np.ndarray, np.ndarray]]
"""For a state: the words that may follow, and the running share of their weights."""
Draw = Callable[[np.ndarray, np.random.Generator, Advance], np.ndarray]
"""A word for each row of a state. It reports the rows as it goes."""

TOKENS_IN_A_BLOCK = 2_000_000
USUAL_LENGTH = 50
"""Blocks are planned for samples this long, however high `max_tokens` is."""
REMEMBERED_WORDS = 2_000_000


class Generator:
    def __init__(self, model: TextModel) -> None:
        self.model = model

    @cached_property
    def followers(self) -> Followers:
        return followers_of(self.model.ngrams)

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler(self.model.ngrams)

    def generate(
        self, options: DrawOptions, workers: Workers, advance: Advance = lambda amount: None
    ) -> Iterator[pl.DataFrame]:
        """The rows of `texts`, block by block. Each sample advances by `max_tokens` in all."""
        prompts = options.prompt or [""]
        contexts = context_ids(self.model, prompts)
        by_state = partial(_draw_by_state, self._choices(options))
        plain = options.temperature == 1 and options.top_k is None
        order = _Order(
            self.model,
            options,
            pl.Series("prompt", prompts),
            np.array([state_after(self.model, ids) for ids in contexts], np.int64),
            np.array([len(ids) + self.model.tokenizer.marked for ids in contexts]),
            seed_or_fresh(options.seed),
            partial(_draw_plainly, self._sampler, by_state) if plain else by_state,
            advance,
        )
        # Without an end marker, every sample runs to the limit.
        most = options.max_tokens
        length = min(most, USUAL_LENGTH) if self.model.tokenizer.marked else most
        samples = range(len(prompts) * options.count)
        return order.blocks(samples, length, workers if plain else workers.here(1))

    def _choices(self, options: DrawOptions) -> Choices:
        top = 1 if options.temperature == 0 else options.top_k

        @lru_cache(REMEMBERED_WORDS // min(top or self.model.ngrams.words, REMEMBERED_WORDS) // 10)
        def choices(state: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
            words, probabilities = self.followers.after(list(state), top)
            running = reshape(probabilities[None], options.temperature)[0].cumsum()
            return words, running / running[-1]

        return choices


@dataclass(frozen=True)
class _Order:
    """One request for samples, which are numbered prompt by prompt."""

    model: TextModel
    options: DrawOptions
    prompts: pl.Series
    states: np.ndarray
    known: np.ndarray
    """[prompts] The words that each has so far."""
    seed: int
    draw: Draw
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
            words = self.draw(state, rng, self.advance)
            state, probabilities = self.model.ngrams.step(state, words, known + step)
            scores[going] += np.log10(probabilities)
            goes_on = np.flatnonzero(words != END)
            self.advance((len(going) - len(goes_on)) * (most - step - 1))
            going = going.take(goes_on)
            known = known.take(goes_on)
            state = state.T.take(goes_on, 1).T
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


def _draw_plainly(
    sampler: Sampler, slowly: Draw, state: np.ndarray, rng: np.random.Generator, advance: Advance
) -> np.ndarray:
    words, undecided = sampler.draw(state, rng)
    advance(len(state) - len(undecided))
    if len(undecided):
        words[undecided] = slowly(state[undecided], rng, advance)
    return words


def _draw_by_state(
    choices: Choices, state: np.ndarray, rng: np.random.Generator, advance: Advance
) -> np.ndarray:
    """Samples in the same state share the work of finding what may follow."""
    samples_in: dict[tuple[int, ...], list[int]] = {}
    for sample, row in enumerate(state.tolist()):
        samples_in.setdefault(tuple(row), []).append(sample)
    targets, words = rng.random(len(state)), np.empty(len(state), np.int64)
    for row, samples in samples_in.items():
        stop_if_asked()
        following, running = choices(row)
        words[samples] = following[running.searchsorted(targets[samples], side="right")]
        advance(len(samples))
    return words
