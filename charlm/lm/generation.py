"""A model and prompts -> samples, all advancing together, one token a step."""

import math
import secrets
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, partial

import numpy as np
import polars as pl
import pyarrow as pa

from charlm.errors import InputError
from charlm.lm.followers import Followers
from charlm.lm.options import DrawOptions
from charlm.lm.prompts import context_ids, state_after
from charlm.lm.sampler import Sampler
from charlm.lm.scoring import figure_names
from charlm.lm.stored import TextModel
from charlm.ngram.ids import END
from charlm.sampling import reshape
from charlm.text.joining import continue_texts
from charlm.text.segments import offsets_of
from charlm.workers import Workers

Draw = Callable[[np.ndarray, np.random.Generator], np.ndarray]

TOKENS_IN_A_BLOCK = 2_000_000
REMEMBERED_WORDS = 2_000_000


class Generator:
    def __init__(self, model: TextModel) -> None:
        self.model = model

    @cached_property
    def followers(self) -> Followers:
        return Followers(self.model.ngrams)

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler(self.model.ngrams)

    def generate(self, options: DrawOptions, workers: Workers) -> Iterator[pl.DataFrame]:
        """The rows of `texts`, block by block."""
        if not self.model.can_generate:
            raise InputError(
                "This imported model is not interpolated: it gives some n-grams less than backing "
                "off would. It can score text, but not generate it."
            )
        prompts = options.prompt or [""]
        contexts = context_ids(self.model, prompts)
        states = np.array([state_after(self.model, ids) for ids in contexts], np.int64)
        known = np.array([len(ids) + self.model.marked for ids in contexts])
        plain = options.temperature == 1 and options.top_k is None
        draw = self._sampler.draw if plain else partial(_draw_reshaped, self._reshaped(options))
        total = len(prompts) * options.count
        size = _block_size(total, options.max_tokens)
        seed = secrets.randbits(64) if options.seed is None else options.seed

        def block(first: int) -> pl.DataFrame:
            rng = np.random.default_rng([seed, first])
            of = np.arange(first, min(first + size, total)) // options.count
            tokens, scores = self._samples(states[of], known[of], options.max_tokens, draw, rng)
            typed = pl.Series("prompt", prompts).gather(of)
            texts = continue_texts(typed, tokens, self.model.options)
            figure = figure_names(self.model.ngrams.alpha is not None)[0]
            return pl.DataFrame({"prompt": typed, "tokens": tokens, "text": texts, figure: scores})

        return (workers if plain else workers.here(1)).stream(block, range(0, total, size))

    def _samples(
        self, state: np.ndarray, known: np.ndarray, most: int, draw: Draw, rng: np.random.Generator
    ) -> tuple[pl.Series, np.ndarray]:
        """Each sample's list of tokens, and its log10 score."""
        count = len(state)
        drawn, scores, going = np.zeros((count, most), np.int32), np.zeros(count), np.arange(count)
        for step in range(most):
            words = draw(state, rng)
            state, probabilities = self.model.ngrams.step(state, words, known + step)
            scores[going] += np.log10(probabilities)
            goes_on = np.flatnonzero(words != END)
            going, known, state = (
                going.take(goes_on),
                known.take(goes_on),
                state.T.take(goes_on, 1).T,
            )
            drawn[going, step] = words.take(goes_on)
            if not len(going):
                break
        words = self.model.lexicon.tokens.gather(drawn[drawn > 0]).to_arrow()
        lists = pa.LargeListArray.from_arrays(offsets_of(np.count_nonzero(drawn, axis=1)), words)
        return pl.Series(lists), scores

    def _reshaped(
        self, options: DrawOptions
    ) -> Callable[[tuple[int, ...]], tuple[np.ndarray, np.ndarray]]:
        """For a state: the words that may follow, and the running share of their weights."""
        top = 1 if options.temperature == 0 else options.top_k

        @lru_cache(REMEMBERED_WORDS // min(top or self.model.ngrams.words, REMEMBERED_WORDS) // 10)
        def choices(state: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
            words, probabilities = self.followers.after(list(state), top)
            running = reshape(probabilities[None], options.temperature)[0].cumsum()
            return words, running / running[-1]

        return choices


def _block_size(samples: int, max_tokens: int) -> int:
    """Each block has its own random numbers, so its size must not depend on the machine."""
    blocks = math.ceil(samples * max_tokens / TOKENS_IN_A_BLOCK)
    return math.ceil(samples / (blocks + blocks % 2 if blocks > 1 else 1))


def _draw_reshaped(
    choices: Callable[[tuple[int, ...]], tuple[np.ndarray, np.ndarray]],
    state: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Samples in the same state share the work of finding what may follow."""
    samples_in: dict[tuple[int, ...], list[int]] = {}
    for sample, row in enumerate(state.tolist()):
        samples_in.setdefault(tuple(row), []).append(sample)
    targets, words = rng.random(len(state)), np.empty(len(state), np.int64)
    for row, samples in samples_in.items():
        following, running = choices(row)
        words[samples] = following[running.searchsorted(targets[samples], side="right")]
    return words
