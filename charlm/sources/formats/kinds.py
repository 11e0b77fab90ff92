"""Files that hold something other than plain text, known by how they begin."""

import re

from charlm.sources.limits import UnreadableError

WEB_PAGE = "a web page"
XML = "XML or HTML"
POINTER = "a Git LFS pointer, which `git lfs pull` replaces by its file"
_BINARY = {
    b"PAR1\x15": "a Parquet file",
    b"%PDF-": "a PDF",
    b"{\\rtf": "an RTF document",
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF89a": "an image",
    b"7z\xbc\xaf": "a 7z archive",
    b"Rar!\x1a": "a RAR archive",
    b"SQLite format 3\0": "a database",
    b"ARROW1\0": "an Arrow file",
    b"mmap lm http://kheafield.com/code": "a KenLM binary",
}
_MARKUP = {
    POINTER: r"version https://git-lfs",
    WEB_PAGE: r"(?i:(<\?xml[^>]*>\s*|<!--[^>]*-->\s*)*<(!doctype html|html)\b)",
    XML: r"<\?xml|<![D-]|(<\w+>\s*){0,3}<(?!s>)([a-zA-Z][\w:-]*)(\s+[\w:-]+=|>[\s\S]*</\2>)",
    "a file of subtitles": r"WEBVTT|\[Script Info\]|\d+\s+[\d:,.]{9,12} --> ",
    "a CoNLL treebank": r"(#.*\n)*1(-\d+)?(\t[^\t\n]*){9}\s+[12]\t",
}
NEVER_TEXT = (*_BINARY.values(), POINTER, WEB_PAGE)


def kind_of(start: bytes, text: str) -> str | None:
    """Takes a file's start, and the same `as_text`."""
    binary = (kind for mark, kind in _BINARY.items() if start.startswith(mark))
    return next(binary, None) or next((k for k in _MARKUP if re.match(_MARKUP[k], text)), None)


def as_text(start: bytes) -> str:
    """Only marks and names are looked for, so it is enough to drop what is not UTF-8."""
    return start[:4096].replace(b"\0", b"").decode("utf-8-sig", errors="ignore").lstrip()


def not_text(name: str, kind: str) -> UnreadableError:
    remedy = "read it as it stands with --format text, " * (kind in _MARKUP)
    return UnreadableError(
        f"{name} is {kind}. Give plain text or a table, {remedy}or pass over it with --skip-bad."
    )
