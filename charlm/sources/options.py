"""How a source is read."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import field_validator

from charlm.options import Options, option
from charlm.sources.locate.addresses import is_running_text

Format = Literal[
    "auto", "text", "csv", "tsv", "json", "jsonl", "parquet", "arrow", "xlsx", "html", "wet"
]
_CONDITION = re.compile(r"(?s)\s*(\S.*?)\s*(!=|<=|>=|=|<|>)(.*)")
_IF_PRESENT = " (if present)"


class ReadOptions(Options):
    """Reading"""

    column: str | None = option(
        None, "In a table, the column to read: its name, a path such as data.text, or 1"
    )
    sheet: str | None = option(None, "In a workbook, the sheet to read, if not the first")
    meta: list[str] = option([], "A column to carry along", title="COLUMN")
    where: list[str] = option(
        [], "Keep the rows that have this value; also with != < <= > >=", title="COLUMN=VALUE"
    )
    format: Format = option("auto", "What the files are, where their names and content mislead")
    encoding: str = option("utf-8", "Text encoding; a byte order mark wins")
    sha256: str | None = option(None, "Checksum of a download or file")
    skip_bad: bool = option(False, "Skip and count unreadable rows and files, instead of stopping")

    @field_validator("where")
    @classmethod
    def _conditions(cls, where: list[str]) -> list[str]:
        for condition in where:
            if not _CONDITION.fullmatch(condition):
                raise ValueError(
                    f"{condition!r} is no condition. Write it like country=Germany or year>=1946"
                )
        return where

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)
        except LookupError, ValueError:
            raise ValueError(f"{encoding} is unknown. Try utf-8, windows-1252 or utf-16") from None
        return encoding

    @field_validator("sha256")
    @classmethod
    def _hexadecimal(cls, checksum: str | None) -> str | None:
        if checksum is not None and not re.fullmatch(r"[0-9a-fA-F]{64}", checksum):
            raise ValueError("a checksum is 64 hexadecimal digits, as sha256sum prints it")
        return checksum and checksum.lower()


class TextOptions(ReadOptions):
    """Plain text"""

    unwrap: Literal["auto", "yes", "no"] = option(
        "auto", "Join hard-wrapped lines, so that a paragraph is one line"
    )
    document: Literal["line", "file"] = option("line", "In plain text, what one document is")

    def for_another(self, addresses: list[str]) -> TextOptions:
        """Those that a second source of the same job is likely to share."""
        column = None if all(map(is_running_text, addresses)) else self.column
        shared = self.model_dump(include={"encoding", "skip_bad", "unwrap"})
        return TextOptions(column=column, **shared)


def where_present(column: str) -> str:
    """As one of `meta`: carried from the files that have it, and no fault if none does."""
    return column + _IF_PRESENT


def required(meta: list[str]) -> list[str]:
    return [column for column in meta if not column.endswith(_IF_PRESENT)]


def conditions(where: Sequence[str]) -> dict[str, list[tuple[str, str]]]:
    """Each column's signs of comparison and their values."""
    wanted: dict[str, list[tuple[str, str]]] = {}
    for column, sign, value in (_CONDITION.findall(condition)[0] for condition in where):
        wanted.setdefault(column.lower(), []).append((sign, value))
    return wanted


@dataclass(frozen=True)
class Request:
    """What a format's reader is asked for."""

    options: TextOptions
    default_column: str
    reserved: Collection[str]
    """Names that a carried column must not take."""
    batch_bytes: int
    is_alone: bool
    """Whether no other file could have a column that this one lacks."""
    whole: bool = False
    """Whether batches are to hold their `originals`."""

    @property
    def column(self) -> str:
        return self.options.column or self.default_column

    @property
    def position(self) -> int | None:
        """From 0, if `--column` is a number that could be one."""
        return int(self.column) - 1 if re.fullmatch("[1-9][0-9]{0,2}", self.column) else None

    @property
    def lists_names(self) -> bool:
        return self.default_column != "text"

    @property
    def carried(self) -> list[str]:
        """The columns that the rows are to have, where the file has them."""
        meta = (column.removesuffix(_IF_PRESENT) for column in self.options.meta)
        return ["id", *meta, *conditions(self.options.where)]

    @property
    def asked_for(self) -> list[str]:
        """The columns that some file must have."""
        return [*required(self.options.meta), *conditions(self.options.where)]

    @property
    def needed(self) -> list[str]:
        return self.asked_for if self.is_alone else []
