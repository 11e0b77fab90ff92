"""A Kneser-Ney model -> `model.arpa`.

ARPA holds each n-gram's whole probability, so the interpolation is done here, order by order.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from charlm.arrays.ragged import bytes_of
from charlm.lm.model.ngrams import NgramModel
from charlm.lm.model.stored import StoredModel, TextModel
from charlm.ngram.ids import BEGIN
from charlm.runtime.workers import Workers
from charlm.store.draft import Draft

ARPA = "model.arpa"
IMPOSSIBLE = -99

_LINES_IN_A_BLOCK = 1 << 16


class _Formatter:
    """Builds lines from a table of ready strings in one `take`, which beats formatting each.

    A number has seven decimals, and is two strings of the table: `-2.345` and `6789`.
    """

    def __init__(self, model: TextModel) -> None:
        tokens, spellings = model.lexicon.tokens, model.tokenizer.visible_spellings
        tokens = tokens.str.replace_many(spellings) if spellings else tokens
        thousandths, digits = pl.int_range(-IMPOSSIBLE * 1000 + 1), pl.int_range(10_000)
        decimals = (thousandths % 1000).cast(pl.String).str.zfill(3)
        head = pl.select(pl.format("-{}.{}", thousandths // 1000, decimals)).to_series()
        tail = pl.select(digits.cast(pl.String).str.zfill(4)).to_series()
        fields = {
            "probability": ("\n" + head, tail),
            "backoff": ("\t" + head, tail),
            "words": ("\t" + tokens, " " + tokens),
        }
        strings = [column.alias("") for pair in fields.values() for column in pair]
        self._strings = pl.concat(strings, rechunk=True).to_arrow()
        starts = np.cumsum([0, *map(len, strings[:-1])]).reshape(-1, 2).tolist()
        self._starts = dict(zip(fields, starts, strict=True))

    def lines(
        self, probabilities: np.ndarray, words: list[np.ndarray], backoffs: np.ndarray | None
    ) -> memoryview:
        """Each line with its break in front."""
        first, later = self._starts["words"]
        columns = [*self._number("probability", probabilities), words[0] + first]
        columns += [word + later for word in words[1:]]
        columns += [] if backoffs is None else self._number("backoff", backoffs)
        return bytes_of(self._strings.take(np.stack(columns, axis=1).ravel()))[0].data

    def _number(self, field: str, values: np.ndarray) -> list[np.ndarray]:
        units = np.rint(np.log10(np.clip(values, 10.0**IMPOSSIBLE, 1)) * -1e7).astype(np.int32)
        head, tail = self._starts[field]
        return [units // 10_000 + head, units % 10_000 + tail]


@dataclass(frozen=True)
class _Interpolated:
    """For each n-gram of an order: its row without its first word, and its whole probability."""

    suffixes: np.ndarray
    probabilities: np.ndarray


def write_arpa(stored: StoredModel, workers: Workers, draft: Draft) -> None:
    model = stored.shared()
    levels, formatter = model.ngrams.levels, _Formatter(model)
    with draft.create(ARPA) as file:
        sizes = enumerate([len(levels[0]) - BEGIN, *map(len, levels[1:])], start=1)
        file.write(("\\data\\" + "".join(f"\nngram {n}={size}" for n, size in sizes)).encode())
        lower = _Interpolated(np.zeros(0), np.zeros(0))
        for order, level in enumerate(levels, start=1):
            file.write(f"\n\n\\{order}-grams:".encode())
            whole = _Interpolated(np.zeros(len(level), level.starts.dtype), np.zeros(len(level)))
            block = partial(_block, model.ngrams, formatter, order, lower, whole)
            firsts = range(BEGIN if order == 1 else 0, len(level), _LINES_IN_A_BLOCK)
            for lines in workers.stream(block, firsts):
                file.write(lines)
            lower = whole
        file.write(b"\n\n\\end\\\n")


def _block(
    model: NgramModel,
    formatter: _Formatter,
    order: int,
    lower: _Interpolated,
    whole: _Interpolated,
    first: int,
) -> memoryview:
    """Some lines of an order. Fills in their part of `whole`."""
    level, block = model.levels[order - 1], slice(first, first + _LINES_IN_A_BLOCK)
    rows = [np.arange(first, first + len(level.words[block]))]
    for longer in reversed(model.levels[1:order]):
        rows.insert(0, longer.contexts_of(rows[0]))
    words = [own.words.take(at) for own, at in zip(model.levels, rows, strict=False)]

    suffixes, probabilities = words[-1], level.weights[block]
    if order > 2:
        suffixes = model.levels[order - 2].find(lower.suffixes.take(rows[-2]), words[-1])
    if order > 1:
        backed_off = level.backoffs.take(rows[-2]) * lower.probabilities.take(suffixes)
        probabilities = level.probabilities(block, backed_off)
    backoffs = None
    if order < model.order:
        whole.suffixes[block], whole.probabilities[block] = suffixes, probabilities
        backoffs = model.levels[order].backoffs[block]
    return formatter.lines(probabilities, words, backoffs)
