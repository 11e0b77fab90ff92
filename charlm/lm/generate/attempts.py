"""Many attempts at a sentence, all advancing together, one token a step.

A word is drawn from those that were seen after the longest context with a choice, which keeps the
grammar of the corpus and still leaves its sentences. The corpus itself is not at hand, but a
passage of it consists of known n-grams. So a *run*, a stretch without an unknown n-gram, is at
least as long as whatever it copies, and a bound on runs is a bound on copying.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from charlm.lm.generate.sampler import Sampler
from charlm.lm.generate.traits import Traits
from charlm.lm.model.stored import TextModel
from charlm.lm.options import DrawOptions
from charlm.ngram.ids import END
from charlm.runtime.stopping import stop_if_asked

LONGEST_SENTENCE = 1_000
REDRAWS = 3
"""Where a word would take a run to its bound, so many others are tried."""


class Going(NamedTuple):
    """The attempts that have not ended: arrays with a row for each."""

    number: np.ndarray
    state: np.ndarray
    known: np.ndarray
    """Its tokens so far, with the prompt's and the marker."""
    recent: np.ndarray
    """[attempts, order + 1] The words in its last 0, 1, 2 … tokens."""
    run: np.ndarray
    """The words in the run that it is in."""
    longest_run: np.ndarray
    words: np.ndarray
    """In all."""
    last: np.ndarray
    """The id of its last token."""
    has_stopped: np.ndarray
    """Its last token, but for closing marks, ends a sentence."""

    def take(self, rows: np.ndarray) -> Going:
        return Going(*(column.take(rows, axis=0) for column in self))


class Step(NamedTuple):
    """A next token for each attempt."""

    word: np.ndarray
    state: np.ndarray
    probability: np.ndarray
    run: np.ndarray


class Finished(NamedTuple):
    """The attempts that came to a proper end, and are no single run."""

    number: np.ndarray
    ids: np.ndarray
    """[attempts, steps] Padded."""
    lengths: np.ndarray
    scores: np.ndarray

    def take(self, rows: np.ndarray) -> Finished:
        return Finished(*(column[rows] for column in self))


@dataclass(frozen=True)
class Attempts:
    model: TextModel
    traits: Traits
    sampler: Sampler
    """It does not back off."""
    options: DrawOptions
    fewest_words: float
    """Of context."""
    most_copied: int
    """The bound on runs."""
    strays: bool = False
    """Whether each word has just the fewest words of context, and not the longest with a choice."""

    def finish(self, going: Going, rng: np.random.Generator) -> Finished:
        """Takes attempts that are numbered from 0."""
        count, traits = len(going.number), self.traits
        lengths, scores = np.zeros(count, np.int64), np.zeros(count)
        is_sentence = np.zeros(count, bool)
        # A piece of a longer sentence would pass for new by its capital alone.
        fewest_new = 0 if self.strays or not traits.has_sentences else 1
        columns: list[np.ndarray] = []
        while len(going.number):
            stop_if_asked()
            step = self._step(going, rng)
            is_full = len(columns) == min(self.options.max_tokens, LONGEST_SENTENCE)
            ends = self._ends(going, step.word, is_full)
            is_proper = going.has_stopped | (not traits.has_sentences)
            is_new = going.longest_run + fewest_new < going.words
            is_sentence[going.number[ends & is_proper & is_new]] = True
            scores[going.number] += np.log10(step.probability) * (~ends | (step.word == END))
            lengths[going.number] = len(columns)
            columns.append(np.zeros(count, np.int32))
            columns[-1][going.number] = step.word
            goes_on = ~ends & (step.run <= self.most_copied) & (not is_full)
            going = self._advanced(going, step).take(np.flatnonzero(goes_on))
        done = Finished(np.arange(count), np.column_stack(columns), lengths, scores)
        return done.take(is_sentence & (lengths > 0))

    def _ends(self, going: Going, word: np.ndarray, is_full: bool) -> np.ndarray:
        """Whether each attempt is complete without this word."""
        traits, tokenizer = self.traits, self.model.tokenizer
        if tokenizer.segment == "sentence":
            return word == END
        if not (traits.has_sentences or tokenizer.marked):
            return np.full(len(word), is_full)
        is_bare_stop = traits.stops[word] & (traits.words[word] == 0)
        continues = is_bare_stop | traits.closers[word] | traits.small[word]
        return (word == END) | (going.has_stopped & ~continues & traits.has_sentences)

    def _step(self, going: Going, rng: np.random.Generator) -> Step:
        step = self._draw(going, self._context(going, turns_off=False), rng)
        for _ in range(REDRAWS):
            rows = np.flatnonzero((step.run > self.most_copied - 1) & (step.run > going.run))
            own = going.take(rows)
            again = self._draw(own, self._context(own, turns_off=True), rng)
            for column, values in zip(step, again, strict=True):
                column[rows] = values
        return step

    def _context(self, going: Going, turns_off: bool) -> np.ndarray:
        """Shorten each state, down to the fewest words; to turn off, until a run could end."""
        ngrams, context = self.model.ngrams, going.state.copy()
        starts, sizes = ngrams.trie.starts, ngrams.orders_of(context)
        # Only in a model of bigrams does turning off take the empty context.
        rows = np.flatnonzero((sizes > 1) | (self.traits.witness == 2))
        while len(rows):
            shortens = going.recent[rows, sizes[rows] - 1] >= self.fewest_words
            if turns_off or self.strays:
                shortens |= sizes[rows] + 1 >= self.traits.witness
            else:
                shortens &= starts[context[rows] + 1] - starts[context[rows]] < 2
            rows = rows[shortens]
            context[rows] = ngrams.trie.suffixes[context[rows]]
            sizes[rows] -= 1
            rows = rows[sizes[rows] > 1]
        return context

    def _draw(self, going: Going, context: np.ndarray, rng: np.random.Generator) -> Step:
        ngrams = self.model.ngrams
        word = self.sampler.draw(context, self.options.temperature, self.options.top_k, rng)
        rows, probability = ngrams.match(going.state, word, going.known)
        order = ngrams.orders_of(rows)
        is_known = (order >= self.traits.witness) & (ngrams.order > 1)
        before = np.where(is_known, going.run, going.recent[np.arange(len(word)), order - 1])
        run = before + self.traits.words[word]
        return Step(word, ngrams.trie.as_states(rows), probability, run)

    def _advanced(self, going: Going, step: Step) -> Going:
        traits, words = self.traits, self.traits.words[step.word]
        recent = np.zeros_like(going.recent)
        recent[:, 1:] = going.recent[:, :-1] + words[:, None]
        stops = traits.stops[step.word] & ~(traits.short_forms[going.last] & (words == 0))
        return going._replace(
            state=step.state,
            known=going.known + 1,
            recent=recent,
            run=step.run,
            longest_run=np.maximum(going.longest_run, step.run),
            words=going.words + words,
            last=step.word,
            has_stopped=stops | (going.has_stopped & traits.closers[step.word]),
        )
