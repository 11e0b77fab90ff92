"""What a model's vocabulary and n-grams tell of its corpus's sentences."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from charlm.arrays.ragged import as_strings_array
from charlm.lm.model.lexicon import as_scored
from charlm.lm.model.ngrams import NgramModel
from charlm.lm.model.stored import TextModel
from charlm.ngram.ids import END, FIRST_WORD
from charlm.text.rules.sentences import ABBREVIATIONS, CLOSER, STOP
from charlm.text.tokenizers import WORDLIKE

ENDS_A_SENTENCE = rf"{STOP}(\s?{CLOSER})*\s*\z"
_SHORT_FORM = rf"(^|[\W▁Ġ])((?i:{ABBREVIATIONS})|[\p{{L}}--Ii])"
ENDS_A_SHORT_FORM = rf"{_SHORT_FORM}\.\s*\z"
_WORD = rf"{WORDLIKE}[\p{{L}}\p{{M}}\p{{N}}]*"
LETTERS_IN_A_WORD = 5
FEWEST_STOPS = 0.2
"""For each end of a segment. A corpus with fewer, such as one of titles, has no sentences."""
FEWEST_CAPITALS = 0.02
MOST_SMALL_OPENINGS = 0.9
PROBED_CONTEXTS = 2_000


@dataclass(frozen=True)
class Traits:
    """Arrays by id."""

    words: np.ndarray
    """How many words a token counts for: none for a sign, and two for `well-bred`."""
    stops: np.ndarray
    short_forms: np.ndarray
    """A full stop after one of these ends no sentence."""
    closers: np.ndarray
    small: np.ndarray
    """It begins with a lower-case letter, in a model that has capitals."""
    has_sentences: bool
    has_capitals: bool
    opens_with_capitals: bool
    """Many segments do. A list of commands or of species may not."""
    witness: int
    """A copied passage consists of known n-grams of this order."""

    @classmethod
    def of(cls, model: TextModel) -> Self:
        ngrams, tokenizer, tokens = model.ngrams, model.tokenizer, model.lexicon.tokens
        unigrams = ngrams.trie.probabilities[: ngrams.words]
        is_word = np.arange(len(tokens)) >= FIRST_WORD

        def have(pattern: str) -> np.ndarray:
            return tokens.str.contains(pattern).to_numpy() & is_word

        words = tokens.str.count_matches(_WORD).to_numpy() * is_word
        is_spelt_out = tokenizer.keeps_spaces
        stops = have(ENDS_A_SENTENCE) & ~have(ENDS_A_SHORT_FORM)
        short_forms = have(rf"{_SHORT_FORM}\z") & (not is_spelt_out)
        stopping = unigrams @ stops - _full_stops_after(model, np.flatnonzero(short_forms))
        small = have(r"^[▁Ġ]?\p{Ll}")
        has_capitals = bool(unigrams @ have(r"\p{Lu}") > FEWEST_CAPITALS * (unigrams @ small))
        (openings,) = ngrams.distribution(np.array([ngrams.opening(tokenizer.marked)]))
        opens_small = tokenizer.marked and openings @ small > MOST_SMALL_OPENINGS * openings.sum()
        return cls(
            words=(words / (LETTERS_IN_A_WORD if is_spelt_out else 1)).astype(np.float32),
            stops=stops,
            short_forms=short_forms,
            closers=have(rf"^{CLOSER}+\z"),
            small=small & has_capitals,
            has_sentences=bool(stopping > FEWEST_STOPS * unigrams[END]),
            has_capitals=has_capitals,
            opens_with_capitals=has_capitals and not opens_small,
            witness=_highest_whole_order(ngrams),
        )


def _full_stops_after(model: TextModel, words: np.ndarray) -> float:
    """The probability of one of these words and a full stop."""
    ngrams, stop = model.ngrams, model.lexicon.find(as_strings_array(["."]))
    _, after = ngrams.step(ngrams.start(words), as_scored(stop).repeat(len(words)))
    return float(ngrams.trie.probabilities[words] @ after)


def _highest_whole_order(model: NgramModel) -> int:
    """Unless it is pruned, an order continues every context but those that end a segment.

    Bigrams are never the answer in a larger model: to break their runs would make nonsense.
    """
    trie = model.trie
    for order in range(4, model.order + 1):
        contexts = model.contexts_of(order)
        rows = np.array(contexts[:: len(contexts) // PROBED_CONTEXTS + 1], np.int64)
        is_dead_end = (trie.starts[rows] == trie.starts[rows + 1]) & (trie.words[rows] != END)
        if is_dead_end.sum() > 1:  # The corpus's very end is one, under `--segment none`.
            return order - 1
    return model.order
