"""Prompts -> the states that a model continues from."""

import re
from itertools import chain

import numpy as np

from charlm.arrays.ragged import as_strings_array
from charlm.lm.model.stored import TextModel
from charlm.ngram.ids import SPECIAL_WORDS, UNKNOWN
from charlm.text.segments import with_plain_line_ends

_MARKER = re.compile(r"(?<!\S)</?s>(?: |$)")
_UNKNOWN = re.compile(r"(?<!\S)<unk>(?!\S)")


def context_tokens(model: TextModel, prompts: list[str]) -> list[list[str]]:
    """Of each prompt's last segment. Markers in it are left out, under any tokenizer."""
    texts = list(map(with_plain_line_ends, prompts))
    if model.tokenizer.segment in ("line", "sentence"):
        texts = model.short_texts.sentences(texts)
        texts = [text.rstrip("\n").rpartition("\n")[2] for text in texts]
    # Each text becomes stretches that are tokenized, with an <unk> between them.
    stretches = [_UNKNOWN.split(_MARKER.sub("", text)) for text in texts]
    lists = iter(model.short_texts.split([stretch for own in stretches for stretch in own]))
    unknown = SPECIAL_WORDS[UNKNOWN]
    return [[token for _ in own for token in (unknown, *next(lists))][1:] for own in stretches]


def states_after(model: TextModel, contexts: list[list[str]]) -> np.ndarray:
    ngrams, marked = model.ngrams, model.tokenizer.marked
    contexts = [tokens[-ngrams.order :] for tokens in contexts]
    lengths = np.array(list(map(len, contexts)))
    ids = model.lexicon.find(as_strings_array(list(chain.from_iterable(contexts))))
    rows = ngrams.scores(ids, lengths, marked, np.zeros(len(lengths), bool)).rows
    states = np.full(len(lengths), ngrams.opening(marked), np.uint32)
    states[lengths > 0] = ngrams.trie.as_states(rows[lengths.cumsum()[lengths > 0] - 1])
    return states
