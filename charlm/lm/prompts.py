"""Prompts -> the states that a model continues from."""

import polars as pl

from charlm.errors import InputError
from charlm.lm.level import ABSENT
from charlm.lm.stored import TextModel
from charlm.ngram.ids import BEGIN, UNKNOWN
from charlm.sources import Source, open_text
from charlm.text import sentences
from charlm.text.segments import as_texts
from charlm.text.tokenizers import MARKERS, split


def listed_prompts(source: Source, encoding: str) -> list[str]:
    with open_text(source, encoding) as lines:
        prompts = [line.removesuffix("\n") for line in lines if line.strip()]
    if not prompts:
        raise InputError(f"--prompts: {source.address} holds no prompts.")
    return prompts


def context_ids(model: TextModel, prompts: list[str]) -> list[list[int]]:
    """The ids of each prompt's last segment."""
    options, texts = model.options, as_texts(prompts)
    if options.segment == "sentence":
        texts = sentences.one_on_each_line(texts)
    if options.segment in ("line", "sentence"):
        texts = pl.Series([text.rstrip("\n").rpartition("\n")[2] for text in texts])
    ids = model.lexicon.ids
    lists = split(texts, options).to_list()
    return [[ids.get(t, UNKNOWN) for t in tokens if t not in MARKERS] for tokens in lists]


def state_after(model: TextModel, ids: list[int]) -> list[int]:
    """One row of a state. In plain Python, which for a single context is far quicker."""
    ngrams = model.ngrams
    words = [*([BEGIN] if model.marked else []), *ids[-ngrams.order :]]
    state = [ABSENT] * (ngrams.order - 1)
    for length in range(1, min(len(state), len(words)) + 1):
        row = words[-length]
        for level, word in zip(ngrams.levels[1:], words[len(words) - length + 1 :], strict=False):
            if (row := level.find_one(row, word)) == ABSENT:
                return state
        state[length - 1] = row
    return state
