"""What a text looks like, whatever its language: its letters, its lines and its unbroken runs."""

from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl

from charlm.arrays.compiled import Bytes, Int64s, kernel
from charlm.arrays.ragged import bytes_of
from charlm.text.rules.scripts import WITH_DICTIONARY, WITHOUT_DICTIONARY

LONGEST_WORD = 40
"""In characters. A longer run without a space is an address, a key or a blob."""
_VISIBLE, _LETTER, _IN_A_RUN, _MARKUP = 1, 2, 4, 8
_CLASSES = {
    _VISIBLE: r"\S",
    _LETTER: r"[\p{L}\p{M}]",
    _IN_A_RUN: rf"[\S--{WITH_DICTIONARY}{WITHOUT_DICTIONARY}\p{{Tibetan}}፡\u200b、。，]",
    _MARKUP: r"[<>{}=|\\]",
}
_CLASSIFIED = 0x20001
"""All later characters go with the last, which like most of them is an ideograph."""
_LINE_BREAK = ord("\n")


class Counts(NamedTuple):
    """For each text."""

    visible: np.ndarray
    letters: np.ndarray
    markup: np.ndarray
    in_long_runs: np.ndarray
    lines: np.ndarray
    """That are not blank."""


def counts_of(texts: pl.Series) -> Counts:
    data, offsets = bytes_of(texts.fill_null("").rechunk().to_arrow())
    return Counts(*_count(data, offsets, _classes()).reshape(-1, 5).T)


@cache
def _classes() -> np.ndarray:
    spelt = np.arange(_CLASSIFIED, dtype="<u4").tobytes().decode("utf-32-le", errors="replace")
    characters = pl.Series(list(spelt))
    found = (bit * characters.str.contains(own).to_numpy() for bit, own in _CLASSES.items())
    return np.array(list(found), np.uint8).sum(axis=0).astype(np.uint8)


@kernel
def _count(data: Bytes, offsets: Int64s, classes: Bytes) -> Int64s:
    counts = np.zeros((len(offsets) - 1, 5), np.int64)
    for doc in range(len(counts)):
        visible = letters = markup = in_long_runs = lines = run = before_line = 0
        at = offsets[doc]
        while at < offsets[doc + 1]:
            code, size = int(np.int64(data[np.uint64(at)])), 1
            if code >= 0x80:
                size = 2 + (code >= 0xE0) + (code >= 0xF0)
                code &= 0x7F >> size
                for n in range(1, size):
                    code = code << 6 | data[at + n] & 0x3F
                code = min(code, len(classes) - 1)
            elif code == _LINE_BREAK:
                lines += visible > before_line
                before_line = visible
            at += size
            own = classes[np.uint64(code)]
            visible += own & _VISIBLE
            letters += (own & _LETTER) // _LETTER
            markup += (own & _MARKUP) // _MARKUP
            run = (run + 1) * ((own & _IN_A_RUN) // _IN_A_RUN)
            if run > LONGEST_WORD:
                in_long_runs += run if run == LONGEST_WORD + 1 else 1
        counts[doc, 0], counts[doc, 1], counts[doc, 2] = visible, letters, markup
        counts[doc, 3], counts[doc, 4] = in_long_runs, lines + (visible > before_line)
    return counts.ravel()
