"""A model -> `model.arpa`."""

from functools import partial

import numpy as np
import polars as pl

from charlm.arrays.ragged import bytes_of
from charlm.lm.model.stored import TextModel
from charlm.lm.model.trie import Trie
from charlm.ngram.ids import BEGIN
from charlm.runtime.workers import Workers
from charlm.store.draft import Draft

ARPA = "model.arpa"
IMPOSSIBLE = -99
LARGEST_LOG10_BACKOFF = 9

_LINES_IN_A_BLOCK = 1 << 16
_NEGATIVES, _POSITIVES = -IMPOSSIBLE * 1000 + 1, LARGEST_LOG10_BACKOFF * 1000 + 1


class _Formatter:
    """Builds lines from a table of ready strings in one `take`, which beats formatting each.

    A number has seven decimals, and is two strings of the table: `-2.345` and `6789`.
    """

    def __init__(self, model: TextModel) -> None:
        tokens, spellings = model.lexicon.tokens, model.tokenizer.visible_spellings
        tokens = tokens.str.replace_many(spellings) if spellings else tokens
        thousandths, digits = pl.int_range(_NEGATIVES), pl.int_range(10_000)
        decimals = (thousandths % 1000).cast(pl.String).str.zfill(3)
        head = pl.select(pl.format("{}.{}", thousandths // 1000, decimals)).to_series()
        tail = pl.select(digits.cast(pl.String).str.zfill(4)).to_series()
        fields = {
            "probability": ("\n-" + head, tail),
            "backoff": (pl.concat(["\t-" + head, "\t" + head[:_POSITIVES]]), tail),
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
        most = LARGEST_LOG10_BACKOFF if field == "backoff" else 0
        logs = np.log10(np.clip(values, 10.0**IMPOSSIBLE, 10.0**most))
        units = np.rint(np.abs(logs) * 1e7).astype(np.int32)
        head, tail = self._starts[field]
        return [units // 10_000 + (logs > 0) * _NEGATIVES + head, units % 10_000 + tail]


def write_arpa(model: TextModel, workers: Workers, draft: Draft) -> None:
    ngrams, formatter = model.ngrams, _Formatter(model)
    orders = [range(BEGIN, ngrams.words), *map(ngrams.rows_of, range(2, ngrams.order + 1))]
    with draft.create(ARPA) as file:
        sizes = (f"\nngram {order}={len(rows)}" for order, rows in enumerate(orders, start=1))
        file.write("".join(["\\data\\", *sizes]).encode())
        for order, rows in enumerate(orders, start=1):
            file.write(f"\n\n\\{order}-grams:".encode())
            blocks = (
                rows[n : n + _LINES_IN_A_BLOCK] for n in range(0, len(rows), _LINES_IN_A_BLOCK)
            )
            for lines in workers.stream(partial(_lines, ngrams.trie, formatter, order), blocks):
                file.write(lines)
        file.write(b"\n\n\\end\\\n")


def _lines(trie: Trie, formatter: _Formatter, order: int, block: range) -> memoryview:
    rows = [np.arange(block.start, block.stop)]
    for _ in range(order - 1):
        rows.insert(0, _contexts_of(trie, rows[0]))
    own = slice(block.start, block.stop)
    backoffs = trie.backoffs[own] if block.start < len(trie.backoffs) else None
    return formatter.lines(trie.probabilities[own], list(map(trie.words.take, rows)), backoffs)


def _contexts_of(trie: Trie, rows: np.ndarray) -> np.ndarray:
    """For rows in ascending order."""
    first, last = trie.starts.searchsorted(rows[[0, -1]].astype(np.uint32), side="right")
    begun = np.bincount(trie.starts[first:last] - rows[0], minlength=rows[-1] - rows[0] + 1)
    return begun.cumsum().take(rows - rows[0]) + (first - 1)
