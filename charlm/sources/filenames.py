"""What a file's name says: its format, its stem, and whether to pass it over."""

import os
import re

FORMATS = {
    "txt": "text",
    "text": "text",
    "md": "markdown",
    "rst": "text",
    "html": "html",
    "htm": "html",
    "wet": "wet",
    "jsonl": "jsonl",
    "ndjson": "jsonl",
    "json": "json",
    "csv": "csv",
    "tsv": "tsv",
    "tab": "tsv",
    "parquet": "parquet",
    "arrow": "arrow",
    "feather": "arrow",
    "xlsx": "xlsx",
    "xlsm": "xlsx",
}
RUNNING_TEXT = ("text", "markdown", "html")
SERVED_AS_A_PAGE = "text/html"
"""In place of a format. Servers say this of previews and logins, and careless ones of any file."""
_COMPRESSIONS = ("gz", "gzip", "bz2", "xz", "zst", "zstd")
_PACKING = re.compile(r"(\.(gz|gzip|bz2|xz|zst|zstd|zip|tar|tgz|tbz2?|txz))+$", re.IGNORECASE)
_CLUTTER = ("thumbs.db", "desktop.ini")
_BOOKKEEPING = re.compile(
    r"(?i)\.(md5|sha\d*|crc)$|(^|/)((md5|sha\d*)sums?(\.txt)?|dataset_(infos?|dict)\.json)$"
)
_ABOUT_TABLES = re.compile(
    r"(?i)(^|/)(readme([_-]\w+)?|licen[cs]e|copying|citation|changelog)(\.(md|txt|rst))?$"
    r"|\.(py|ipynb|ya?ml|toml|lock|cff|bib|png|jpe?g|svg)$"
)


def format_of(name: str) -> str | None:
    _, dot, suffix = _PACKING.sub("", name).rpartition(".")
    return FORMATS.get(suffix.lower()) if dot else None


def is_packed(name: str) -> bool:
    return bool(_PACKING.search(name))


def compression_of(name: str) -> str | None:
    suffix = name.rpartition(".")[2].lower()
    return {"gzip": "gz", "zstd": "zst"}.get(suffix, suffix) if suffix in _COMPRESSIONS else None


def stem(name: str) -> str:
    """`news.2024` for `news.2024.jsonl.gz`."""
    unpacked = _PACKING.sub("", name)
    return (unpacked.rpartition(".")[0] if format_of(name) else unpacked) or name


def is_hidden(part: str) -> bool:
    """Whether this file or folder is a tool's bookkeeping; `~$` marks an open Office file."""
    return part.startswith((".", "_", "~$")) or part.lower() in _CLUTTER


def companions(names: list[str]) -> set[str]:
    """Of the files of a folder or archive: checksums, and what only describes its tables."""
    found = set(filter(_BOOKKEEPING.search, names))
    # Hugging Face's `save_to_disk` leaves one beside each `dataset_info.json`.
    found |= {name.replace("dataset_info.json", "state.json") for name in found} & set(names)
    about = set(filter(_ABOUT_TABLES.search, names))
    formats = (format_of(name) for name in names if name not in found and name not in about)
    has_tables = about and any(f and f not in RUNNING_TEXT for f in formats)
    return found | about if has_tables else found


def printable(name: str) -> str:
    """The name, with any bytes that are not UTF-8 spelt out."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")
