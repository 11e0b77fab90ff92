"""A Kneser-Ney model -> `model.arpa`.

ARPA holds each n-gram's whole probability, so the interpolation is done here, order by order.
"""

import io
from functools import partial

import numpy as np
import polars as pl

from charlm.lm.lexicon import SPELLINGS
from charlm.lm.model import NgramModel, find
from charlm.lm.stored import StoredModel, TextModel
from charlm.ngram.ids import NOTHING
from charlm.store.draft import Draft
from charlm.workers import Workers, once_per_process

ARPA = "model.arpa"
IMPOSSIBLE = -99.0

_LINES_IN_A_BLOCK = 1 << 17


def write_arpa(stored: StoredModel, workers: Workers, draft: Draft) -> None:
    model = once_per_process(StoredModel.load, stored)
    levels, tokens = model.ngrams.levels, _spellings(model)
    with draft.file(ARPA).open("wb") as file:
        sizes = [len(levels[0].keys) - 1, *(len(level.keys) for level in levels[1:])]
        header = "".join(f"ngram {order}={size}\n" for order, size in enumerate(sizes, start=1))
        file.write(f"\\data\\\n{header}".encode())
        lower = np.zeros(0, np.int64), np.zeros(0)
        for order, level in enumerate(levels, start=1):
            file.write(f"\n\\{order}-grams:\n".encode())
            whole = np.zeros(len(level.keys), np.int64), np.zeros(len(level.keys))
            block = partial(_block, model.ngrams, tokens, order, lower, whole)
            firsts = range(NOTHING + 1 if order == 1 else 0, len(level.keys), _LINES_IN_A_BLOCK)
            for lines in workers.stream(block, firsts):
                file.write(lines)
            lower = whole
        file.write(b"\n\\end\\\n")


def _spellings(model: TextModel) -> pl.Series:
    tokens = model.lexicon.tokens
    return tokens.replace(SPELLINGS) if model.options.tokenizer == "chars" else tokens


def _block(
    model: NgramModel,
    tokens: pl.Series,
    order: int,
    lower: tuple[np.ndarray, np.ndarray],
    whole: tuple[np.ndarray, np.ndarray],
    first: int,
) -> memoryview:
    """Some lines. Fills in `whole`: each n-gram's row without its first word, and probability."""
    level, rows = model.levels[order - 1], slice(first, first + _LINES_IN_A_BLOCK)
    contexts, words = np.divmod(level.keys[rows], model.words)
    suffixes, probabilities = words, level.weights[rows]
    if order > 2:
        suffixes = find(model.levels[order - 2].keys, lower[0].take(contexts) * model.words + words)
    if order > 1:
        probabilities = probabilities + level.backoffs.take(contexts) * lower[1].take(suffixes)
    whole[0][rows], whole[1][rows] = suffixes, probabilities

    ids = [words]
    for shorter in reversed(model.levels[: order - 1]):
        contexts, words = np.divmod(shorter.keys.take(contexts), model.words)
        ids.append(words)
    ngrams = pl.concat_str([tokens.gather(column) for column in reversed(ids)], separator=" ")
    columns = {"probability": _log10(probabilities), "ngram": ngrams}
    if order < model.order:
        columns["backoff"] = _log10(model.levels[order].backoffs[rows])
    lines = io.BytesIO()
    pl.select(**columns).write_csv(lines, include_header=False, separator="\t", quote_style="never")
    return lines.getbuffer()


def _log10(values: np.ndarray) -> pl.Series:
    logarithms = np.log10(np.clip(values, 10**IMPOSSIBLE, None))
    return pl.Series(logarithms.astype(np.float32))
