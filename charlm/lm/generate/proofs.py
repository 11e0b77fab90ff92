"""Finished attempts -> the texts of those that read as sentences."""

from dataclasses import replace

import numpy as np
import polars as pl

from charlm.arrays.ragged import as_string_lists, as_strings_array
from charlm.lm.generate.attempts import Finished
from charlm.lm.generate.prompts import Prompts
from charlm.lm.generate.traits import Traits
from charlm.lm.model.stored import TextModel
from charlm.lm.model.typography import stored_in
from charlm.text.joining import Typography
from charlm.text.rules.marks import are_balanced

WORDS_IN_A_LOOP, PIECES_IN_A_LOOP = 3, 12
"""No stretch of so many tokens may come twice in a sentence."""
_FIRST_LETTER = r"^[^\p{L}\p{N}]*\p{Ll}"
_GOES_ON = r"^[^\p{L}\p{N}]*[,;:.!?]"
_ENGLISH_CAPITALS = {word.lower(): word for word in ("I", "I'm", "I'd", "I'll", "I've")}
_ENGLISH_THE = 0.005
"""The least probability of `the` in a model of English."""


def typography_for(model: TextModel, traits: Traits) -> Typography:
    stored = stored_in(model.run)
    the = model.ngrams.trie.probabilities[model.lexicon.find(as_strings_array(["the"]))]
    if traits.has_capitals or not traits.has_sentences or the.item() < _ENGLISH_THE:
        return stored
    return replace(stored, capitals=_ENGLISH_CAPITALS | stored.capitals)


def proofread(
    done: Finished, prompts: Prompts, model: TextModel, traits: Traits, typography: Typography
) -> pl.DataFrame:
    """Takes and returns the `number` of each one's prompt, beside the columns of `texts`."""
    loop = WORDS_IN_A_LOOP if model.tokenizer.has_whole_words else PIECES_IN_A_LOOP
    done = done.take(~_loops(done, loop))
    ids = done.ids[np.arange(done.ids.shape[1]) < done.lengths[:, None]]
    tokens = as_string_lists(model.lexicon.tokens[ids], done.lengths)
    typed = prompts.typed.gather(done.number)
    added = model.tokenizer.join(typed, tokens, typography).str.slice(typed.str.len_chars())
    opens = prompts.opens_sentence.gather(done.number)
    if not traits.has_capitals and (traits.has_sentences or typography.capitals):
        added = _capitalised(added).zip_with(opens, added)
    columns = {
        "number": done.number,
        "prompt": typed,
        "tokens": tokens,
        "text": typed + added + prompts.closers.gather(done.number),
        model.ngrams.figures[0]: done.scores,
    }
    opens_badly = added.str.contains(_GOES_ON)
    if traits.opens_with_capitals:
        opens_badly |= added.str.contains(_FIRST_LETTER)
    return pl.DataFrame(columns).filter(are_balanced(added) & ~(opens & opens_badly))


def _loops(done: Finished, size: int) -> np.ndarray:
    """Whether each holds some stretch of `size` tokens twice, by their hashes."""
    places = np.arange(max(0, done.ids.shape[1] - size + 1))
    keys = np.zeros((len(done.ids), len(places)), np.int64)
    for offset in range(size):
        keys = keys * 0x9E3779B1 + done.ids[:, offset : offset + len(places)]
    keys = np.sort(np.where(places + size <= done.lengths[:, None], keys, -places), axis=1)
    return (keys[:, 1:] == keys[:, :-1]).any(axis=1)


def _capitalised(texts: pl.Series) -> pl.Series:
    head = texts.str.extract(_FIRST_LETTER, 0).fill_null("")
    return head.str.to_uppercase() + texts.str.slice(head.str.len_chars())
