"""Prompts -> where the attempts at a sentence begin."""

from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
import polars as pl

from charlm.arrays.ragged import as_strings_array
from charlm.lm.generate.attempts import Going
from charlm.lm.generate.traits import ENDS_A_SENTENCE, ENDS_A_SHORT_FORM, Traits
from charlm.lm.model.contexts import context_tokens, states_after
from charlm.lm.model.stored import TextModel
from charlm.text.rules.marks import missing_closers
from charlm.text.tokenizers import WORDLIKE


@dataclass(frozen=True)
class Prompts:
    typed: pl.Series
    opens_sentence: pl.Series
    """It is empty, or a finished sentence."""
    closers: pl.Series
    """For the quotation marks and brackets that it leaves open."""
    starts: Going

    @classmethod
    def of(cls, prompts: list[str], model: TextModel, traits: Traits, max_overlap: int) -> Self:
        typed = pl.Series("prompt", prompts)
        is_finished = typed.str.contains(ENDS_A_SENTENCE) & ~typed.str.contains(ENDS_A_SHORT_FORM)
        opens = is_finished | ~typed.str.contains(WORDLIKE)
        # Without a marker, only a full stop shows where a sentence begins.
        opening = "" if model.tokenizer.marked else "."
        contexts = context_tokens(model, typed.set(opens, opening).to_list())
        starts = _starts(contexts, model, traits, max_overlap)
        return cls(typed, opens, missing_closers(typed), starts)

    def attempts(self, numbers: np.ndarray) -> Going:
        """One for each of these prompts' numbers."""
        return self.starts.take(numbers)._replace(number=np.arange(len(numbers)))


def _starts(contexts: list[list[str]], model: TextModel, traits: Traits, max_overlap: int) -> Going:
    """A prompt that ends in a known n-gram may be one run, and counts as one if that is allowed."""
    ngrams, prompts = model.ngrams, np.arange(len(contexts))
    state, lengths = states_after(model, contexts), np.array(list(map(len, contexts)))
    ids = model.lexicon.find(as_strings_array(["", *chain.from_iterable(contexts)]))
    # The words up to each token. An unknown token counts for none, as it is in no run.
    totals, ends = traits.words[ids].cumsum(dtype=float), lengths.cumsum()
    backwards = np.minimum(np.arange(ngrams.order + 1), lengths[:, None])
    recent = (totals[ends, None] - totals[ends[:, None] - backwards]).astype(np.float32)
    words = (totals[ends] - totals[ends - lengths]).astype(np.float32)
    sizes = ngrams.orders_of(state)
    is_one_run = (sizes + 1 >= traits.witness) & (words < max_overlap)
    run = np.where(is_one_run, words, recent[prompts, sizes])
    known, last = lengths + model.tokenizer.marked, ids[ends * (lengths > 0)]
    return Going(prompts, state, known, recent, run, run, words, last, np.zeros(len(prompts), bool))
