"""How a CSV or TSV file is written: its separator, quoting and header."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

import polars as pl

from charlm.sources import limits
from charlm.sources.formats.columns import HEADER_ROWS, Grid, find_header, locate
from charlm.sources.limits import UnreadableError
from charlm.sources.options import Request
from charlm.sources.unpack.blocks import SAMPLE_BYTES

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = ",;\t|"
NO_SEPARATOR = "\x1f"
"""In a table of one column a comma is text, so this character, which no text holds, stands in."""


@dataclass(frozen=True)
class Dialect:
    separator: str
    quoted: bool = True
    may_have_strays: bool = False
    """Whether nothing shows that a TSV's writer quotes, so that two marks may pair up by chance."""

    @property
    def forgives_quotes(self) -> bool:
        """Where commas need no quoting, many writers treat a quotation mark as plain text."""
        return self.separator in ("\t", NO_SEPARATOR)

    def is_well_quoted(self, text: pl.Series, *, cut_short: bool = False) -> bool:
        """Whether quotation marks do nothing but enclose whole cells, in a series of one string."""
        opened = r'"[^"]*(?:""[^"]*)*'
        cells = rf'(?:(?:{opened}"|[^"\n{self.separator}]*)[\n{self.separator}])*'
        return text.str.contains(rf"\A{cells}{f'(?:{opened})?' if cut_short else ''}\z")[0]

    def reader(self, lines: Iterable[str], *, strict: bool, padded: bool = True) -> Reader:
        csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.DOCUMENT_BYTES))
        return csv.reader(
            lines,
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=padded,
            strict=strict,
        )

    def untouched(self, cells: list[str], lines: list[bytes]) -> list[str]:
        """A row's cells with the leading spaces and the line ends that its raw lines have."""
        exact = next(self.reader(map(bytes.decode, lines), strict=False, padded=False))

        def plain(cell: str) -> str:
            return cell.lstrip(" ").replace("\r\n", "\n").replace("\r", "\n")

        return exact if list(map(plain, exact)) == list(map(plain, cells)) else cells


@dataclass(frozen=True)
class Head:
    dialect: Dialect
    rows: list[list[str]]
    end_lines: list[int]
    """The line in which each row ends."""


def inspect(sample: str, usual: str, name: str, request: Request) -> tuple[Dialect, Grid, int]:
    """The dialect and grid, and the number of lines above the data."""
    if sample.startswith("```"):
        raise UnreadableError(
            f"{name} is fenced as Markdown. Delete the lines that start with ```."
        )
    # Excel's way to declare a separator. It shows no row for this line.
    declared = sample[:6] in [f"sep={mark}\n" for mark in _SEPARATORS]
    if declared:
        usual, sample = sample[4], sample[6:] or "\n"
    separators = [mark for mark in dict.fromkeys(usual + _SEPARATORS) if mark in sample]
    heads = [_head(sample, mark) for mark in separators]
    single = _head(sample, NO_SEPARATOR)
    head = _with_header([single, *heads], request.column) or _most_tabular(heads) or single
    grid = locate(head.rows, name, request)
    return head.dialect, grid, [0, *head.end_lines][grid.rows_above] + declared


def _head(sample: str, separator: str) -> Head:
    has_tabs = separator == "\t"
    dialect = Dialect(
        separator, not has_tabs or _quotes_tabs(sample), has_tabs and '""' not in sample
    )
    reader = dialect.reader(io.StringIO(sample, newline="\n"), strict=False)
    found = [(row, reader.line_num) for row in islice(reader, HEADER_ROWS)]
    return Head(dialect, [row for row, _ in found], [line for _, line in found])


def _quotes_tabs(sample: str) -> bool:
    if '"' not in sample:
        return True
    cut_short = len(sample.encode()) >= SAMPLE_BYTES
    return Dialect("\t").is_well_quoted(pl.Series([sample]), cut_short=cut_short)


def _with_header(heads: list[Head], column: str) -> Head | None:
    """The reading in which the column's name comes soonest, in a row of the most cells."""
    found = [(at, head) for head in heads if (at := find_header(head.rows, column)) is not None]
    found.sort(key=lambda pair: (pair[1].end_lines[pair[0]], -len(pair[1].rows[pair[0]])))
    return found[0][1] if found else None


def _most_tabular(heads: list[Head]) -> Head | None:
    """The reading that splits the most rows, if it splits most of them."""

    def share_split(head: Head) -> float:
        return sum(len(row) > 1 for row in head.rows) / max(1, sum(map(bool, head.rows)))

    best = max(heads, key=share_split, default=None)
    return best if best and share_split(best) > 0.5 else None
