"""How a source is read."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, field_validator

from charlm.options import Options


class ReadOptions(Options):
    """Reading"""

    column: Annotated[
        str | None, Field(description="In a table, the column to read, if not the usual one")
    ] = None
    sheet: Annotated[
        str | None, Field(description="In a workbook, the sheet to read, if not the first")
    ] = None
    meta: Annotated[list[str], Field(description="A column to carry along")] = []  # noqa: RUF012
    encoding: Annotated[str, Field(description="Text encoding; a byte order mark wins")] = "utf-8"
    sha256: Annotated[str | None, Field(description="Checksum of a download or file")] = None
    skip_bad: Annotated[
        bool, Field(description="Skip and count unreadable rows and files, instead of stopping")
    ] = False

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

    unwrap: Annotated[
        Literal["auto", "yes", "no"],
        Field(description="Join hard-wrapped lines of plain text, so that a paragraph is one line"),
    ] = "auto"
    document: Annotated[
        Literal["line", "file"], Field(description="In plain text, what one document is")
    ] = "line"


@dataclass(frozen=True)
class Request:
    """What a format's reader is asked for."""

    options: TextOptions
    default_column: str
    batch_bytes: int

    @property
    def column(self) -> str:
        return self.options.column or self.default_column
