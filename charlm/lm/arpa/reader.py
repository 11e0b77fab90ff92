"""An ARPA file -> its n-grams as ids, order by order. Anything malformed is refused by line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NoReturn

import numpy as np
import polars as pl

from charlm.errors import InputError
from charlm.lm.arpa.writer import IMPOSSIBLE
from charlm.lm.model.lexicon import with_special_words
from charlm.ngram.ids import BEGIN, END, HIGHEST_ORDER, SPECIAL_WORDS, UNKNOWN
from charlm.runtime.workers import Workers
from charlm.sources.unpack.blocks import Block

BYTES_PER_NGRAM = 150
_BLANK = " \t"
_LOWEST = -300
"""The log10 of the smallest probability that a float holds with room to spare."""


@dataclass
class ArpaReader:
    name: str
    workers: Workers
    spellings: dict[str, str] = field(default_factory=dict)
    """Characters that the file spells otherwise, by that spelling."""
    tokens: pl.Series = field(default_factory=pl.Series)
    """The words by id, once the unigrams are read."""
    _promised: list[int] = field(default_factory=list)
    _orders: list[list[pl.DataFrame]] = field(default_factory=list)
    _begun: bool = False

    def read(self, blocks: Iterator[Block]) -> list[pl.DataFrame]:
        """For each order: `line`, `w1` … `wN`, and `log10_prob` and `log10_backoff`."""
        line = 0
        for lines in _runs_of_lines(blocks):
            line, text = lines.row(0)
            if not self._begun:
                self._begun = text == "\\data\\"
            elif text == "\\end\\" and self._orders and len(self._orders) == len(self._promised):
                self._close_section(line)
                return [parts[0] for parts in self._orders]
            elif text.startswith("\\"):
                self._open_section(line, text)
            elif self._orders:
                self._orders[-1].append(self._ngrams(lines, len(self._orders)))
            else:
                self._read_sizes(lines)
            line = lines["line"][-1]
        missing = "\\end\\. Is it cut off?" if self._begun else "\\data\\. Is it an ARPA file?"
        raise InputError(f"{self.name}, line {max(line, 1)}: the file ends without {missing}")

    def _refuse(self, line: int, cause: str) -> NoReturn:
        raise InputError(f"{self.name}, line {line}: {cause}")

    def _refuse_any(self, rows: pl.DataFrame, wrong: pl.Expr, cause: str) -> None:
        for line in rows.select("line", wrong=wrong).filter("wrong")["line"].sort().head(1):
            self._refuse(line, cause)

    def _read_sizes(self, lines: pl.DataFrame) -> None:
        for line, text in lines.iter_rows():
            order = len(self._promised) + 1
            match = re.fullmatch(rf"ngram[ \t]+{order}[ \t]*=[ \t]*([0-9]{{1,18}})", text)
            if not match:
                self._refuse(line, f"expected `ngram {order}=COUNT`.")
            if order > HIGHEST_ORDER:
                self._refuse(line, f"the highest order that charlm reads is {HIGHEST_ORDER}.")
            self._promised.append(int(match[1]))
        line = lines["line"][int(np.argmax(self._promised[-lines.height :]))]
        size = sum(self._promised) * BYTES_PER_NGRAM
        self.workers.require(size, f"{self.name}, line {line}: importing so many n-grams")

    def _open_section(self, line: int, text: str) -> None:
        order = len(self._orders) + 1
        if not self._promised:
            self._refuse(line, "expected `ngram 1=COUNT`.")
        expected = f"\\{order}-grams:" if order <= len(self._promised) else "\\end\\"
        if text != expected:
            self._refuse(line, f"expected `{expected}`.")
        if self._orders:
            self._close_section(line)
        no_lines = pl.DataFrame(schema={"line": pl.Int64, "text": pl.String})
        self._orders.append([self._ngrams(no_lines, order)])

    def _close_section(self, line: int) -> None:
        order, rows = len(self._orders), pl.concat(self._orders[-1], rechunk=True)
        if rows.height != (promised := self._promised[order - 1]):
            self._refuse(line, f"the header promises {promised} {order}-grams, not {rows.height}.")
        words = pl.struct(f"w{n}" for n in range(1, order + 1))
        if order == 1:
            # As in KenLM: of a word that is listed twice the first counts, but of <unk> the last.
            unknown, word = pl.col("w1") == SPECIAL_WORDS[UNKNOWN], pl.col("w1")
            rows = rows.filter(
                pl.when(unknown).then(word.is_last_distinct()).otherwise(word.is_first_distinct())
            )
            for marker in (SPECIAL_WORDS[BEGIN], SPECIAL_WORDS[END]):
                if marker not in rows["w1"]:
                    self._refuse(line, f"the 1-grams lack {marker}.")
            ordinary = rows["w1"].filter(~rows["w1"].is_in(SPECIAL_WORDS))
            self.tokens = with_special_words(ordinary.sort())
            self._ids = pl.Enum(self.tokens)
            rows = self._numbered(rows, 1)
        self._refuse_any(rows, ~words.is_first_distinct(), "this n-gram is there already.")
        self._orders[-1] = [rows]

    def _ngrams(self, lines: pl.DataFrame, order: int) -> pl.DataFrame:
        split = lines.select("line", fields=pl.col("text").str.extract_all(f"[^{_BLANK}]+"))
        fields = pl.col("fields").list
        cause = f"expected a log probability, {order} word(s), and at most a backoff."
        self._refuse_any(split, ~fields.len().is_between(order + 1, order + 2), cause)
        words = {f"w{n}": fields.get(n) for n in range(1, order + 1)}
        if self.spellings:
            words = {name: word.str.replace_many(self.spellings) for name, word in words.items()}
        if lines["text"].str.contains("<UNK>", literal=True).any():
            words = {name: w.replace("<UNK>", SPECIAL_WORDS[UNKNOWN]) for name, w in words.items()}
        written = fields.get(0), fields.get(order + 1, null_on_oob=True).fill_null("0")
        probability, backoff = (figure.cast(pl.Float64, strict=False) for figure in written)
        rows = split.select("line", **words, log10_prob=probability, log10_backoff=backoff)
        for name, most in (("log10_prob", 0), ("log10_backoff", -IMPOSSIBLE / HIGHEST_ORDER)):
            wrong = ~(pl.col(name) <= most + 1e-6).fill_null(False)
            cause = f"the {name.replace('_', ' ')} must be a number, at most {most:g}."
            self._refuse_any(rows, wrong, cause)
        rows = rows.with_columns(
            pl.col("log10_prob", "log10_backoff").replace(-np.inf, IMPOSSIBLE).clip(_LOWEST)
        )
        return self._numbered(rows, order) if order > 1 else rows

    def _numbered(self, rows: pl.DataFrame, order: int) -> pl.DataFrame:
        words = pl.col(f"w{n}" for n in range(1, order + 1))
        rows = rows.with_columns(words.cast(self._ids, strict=False).to_physical().cast(pl.Int32))
        unlisted = pl.any_horizontal(words.is_null())
        self._refuse_any(rows, unlisted, "a word of this n-gram is not among the 1-grams.")
        return rows


def _runs_of_lines(blocks: Iterator[Block]) -> Iterator[pl.DataFrame]:
    """The `line` and `text` of lines that are not blank. A line that starts with \\ comes alone."""
    for block in blocks:
        lines = block.stripped_lines(_BLANK).rename({"row": "line"})
        headings = lines["text"].str.starts_with("\\").arg_true().to_numpy()
        cuts = np.unique(np.r_[0, headings, headings + 1, lines.height]).tolist()
        yield from (lines[start:stop] for start, stop in pairwise(cuts))
