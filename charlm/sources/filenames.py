"""What a file's name says: its format, its stem, and whether to pass it over."""

import os
import re

FORMATS = {
    "txt": "text",
    "text": "text",
    "md": "text",
    "rst": "text",
    "jsonl": "jsonl",
    "ndjson": "jsonl",
    "json": "jsonl",
    "csv": "csv",
    "tsv": "tsv",
    "tab": "tsv",
    "parquet": "parquet",
    "xlsx": "xlsx",
    "xlsm": "xlsx",
}
_PACKING = re.compile(r"(\.(gz|gzip|bz2|xz|zst|zstd|zip|tar|tgz|tbz2?|txz))+$", re.IGNORECASE)
_CLUTTER = ("thumbs.db", "desktop.ini")


def format_of(name: str) -> str | None:
    _, dot, suffix = _PACKING.sub("", name).rpartition(".")
    return FORMATS.get(suffix.lower()) if dot else None


def stem(name: str) -> str:
    """`news.2024` for `news.2024.jsonl.gz`."""
    unpacked = _PACKING.sub("", name)
    return (unpacked.rpartition(".")[0] if format_of(name) else unpacked) or name


def is_hidden(part: str) -> bool:
    """Whether this file or folder is a tool's bookkeeping; `~$` marks an open Office file."""
    return part.startswith((".", "_", "~$")) or part.lower() in _CLUTTER


def printable(name: str) -> str:
    """The name, with any bytes that are not UTF-8 spelt out."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")
