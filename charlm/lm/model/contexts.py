"""Prompts -> the states that a model continues from."""

import re

import polars as pl

from charlm.errors import InputError
from charlm.lm.model.level import ABSENT
from charlm.lm.model.stored import TextModel
from charlm.ngram.ids import BEGIN, SPECIAL_WORDS, UNKNOWN
from charlm.sources import Source, open_text
from charlm.text.segments import as_texts
from charlm.text.tokenizers import MARKERS

_MARKER = re.compile(r"(?<!\S)</?s>(?: |$)")
_UNKNOWN = re.compile(r"(?<!\S)<unk>(?!\S)")


def listed_prompts(source: Source, encoding: str) -> list[str]:
    with open_text(source, encoding, "a text file with a prompt on each line") as blocks:
        prompts = [line for block in blocks for line in block.lines()["text"]]
    if not prompts:
        raise InputError(f"--prompts: {source.address} holds no prompts.")
    return prompts


def context_ids(model: TextModel, prompts: list[str]) -> list[list[int]]:
    """The ids of each prompt's last segment. Markers in it are left out, under any tokenizer."""
    tokenizer = model.tokenizer
    texts = tokenizer.sentences(as_texts(prompts))
    if tokenizer.segment in ("line", "sentence"):
        texts = pl.Series([text.rstrip("\n").rpartition("\n")[2] for text in texts])
    # Each text becomes stretches that are tokenized, with an <unk> between them.
    stretches = [_UNKNOWN.split(_MARKER.sub("", text)) for text in texts]
    lists = iter(tokenizer.split(pl.Series([s for own in stretches for s in own])).to_list())
    ids, unknown = model.lexicon.ids, SPECIAL_WORDS[UNKNOWN]
    joined = ([t for _ in own for t in (unknown, *next(lists))][1:] for own in stretches)
    return [[ids.get(t, UNKNOWN) for t in tokens if t not in MARKERS] for tokens in joined]


def state_after(model: TextModel, ids: list[int]) -> list[int]:
    """One row of a state. It takes 10 µs in plain Python, against 175 through `advance`."""
    ngrams = model.ngrams
    words = [*([BEGIN] if model.tokenizer.marked else []), *ids[-ngrams.order :]]
    state = [ABSENT] * (ngrams.order - 1)
    for length in range(1, min(len(state), len(words)) + 1):
        row = words[-length]
        for level, word in zip(ngrams.levels[1:], words[len(words) - length + 1 :], strict=False):
            if (row := level.find_one(row, word)) == ABSENT:
                return state
        state[length - 1] = row
    return state
