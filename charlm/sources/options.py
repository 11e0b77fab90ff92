"""How a source is read."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from pydantic import field_validator

from charlm.options import Options, option


class ReadOptions(Options):
    """Reading"""

    column: str | None = option(None, "In a table, the column to read, if not the usual one")
    sheet: str | None = option(None, "In a workbook, the sheet to read, if not the first")
    meta: list[str] = option([], "A column to carry along")
    encoding: str = option("utf-8", "Text encoding; a byte order mark wins")
    sha256: str | None = option(None, "Checksum of a download or file")
    skip_bad: bool = option(False, "Skip and count unreadable rows and files, instead of stopping")

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)
        except (LookupError, ValueError):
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
        "auto", "Join hard-wrapped lines of plain text, so that a paragraph is one line"
    )
    document: Literal["line", "file"] = option("line", "In plain text, what one document is")


@dataclass(frozen=True)
class Request:
    """What a format's reader is asked for."""

    options: TextOptions
    default_column: str
    reserved: Collection[str]
    """Names that a carried column must not take."""
    batch_bytes: int

    @property
    def column(self) -> str:
        return self.options.column or self.default_column
