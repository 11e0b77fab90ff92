"""Prompts -> the states that a model continues from."""

import numpy as np
import polars as pl

from charlm.errors import InputError
from charlm.lm.level import ABSENT
from charlm.lm.lexicon import as_scored
from charlm.lm.stored import TextModel
from charlm.ngram.ids import BEGIN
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


def context_ids(model: TextModel, prompts: list[str]) -> list[np.ndarray]:
    """The ids of each prompt's last segment."""
    options, texts = model.options, as_texts(prompts)
    if options.segment == "sentence":
        texts = sentences.one_on_each_line(texts)
    if options.segment in ("line", "sentence"):
        texts = pl.Series([text.rstrip("\n").rpartition("\n")[2] for text in texts])
    lists = [[t for t in tokens if t not in MARKERS] for tokens in split(texts, options).to_list()]
    found = model.lexicon.find(pl.Series([t for tokens in lists for t in tokens], dtype=pl.String))
    return np.split(as_scored(found), np.cumsum([len(tokens) for tokens in lists[:-1]], dtype=int))


def state_after(model: TextModel, ids: np.ndarray) -> list[int]:
    """One row of a state. In plain Python, which for a single context is far quicker."""
    ngrams = model.ngrams
    words = [*([BEGIN] if model.marked else []), *ids[-ngrams.order :].tolist()]
    state = [ABSENT] * (ngrams.order - 1)
    for length in range(1, min(len(state), len(words)) + 1):
        row = words[-length]
        for level, word in zip(ngrams.levels[1:], words[len(words) - length + 1 :], strict=False):
            if (row := level.find_one(row, word)) == ABSENT:
                return state
        state[length - 1] = row
    return state
