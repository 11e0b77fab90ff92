"""The built-in corpora's own formats."""

import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from typing import BinaryIO

import numpy as np
import polars as pl

from charlm.sources.batch import Batch, counts, documents
from charlm.sources.formats.columns import without_columns
from charlm.sources.formats.prose.line_ends import LineEnds
from charlm.sources.formats.prose.paragraphs import paragraphs
from charlm.sources.formats.prose.wrap_detection import Wrapping
from charlm.sources.locate.addresses import BUILTIN_CORPORA
from charlm.sources.options import Request

# Files are untagged several at once, with a line between them that Brown does not hold.
_FILES_AT_ONCE = 3
_DIVIDER = "\n~~~\n"


def read_python_docs(stream: BinaryIO, name: str, request: Request) -> Iterator[Batch]:
    """One document for each help topic."""
    from pydoc_data.topics import topics

    yield from without_columns(name, "built in", request)
    unwrap = request.options.unwrap != "no"
    pages = topics.values()
    wrapping = Wrapping(LineEnds("".join(pages)))
    lines = (paragraphs(p, wrapping).values() if unwrap else p.split("\n") for p in pages)
    texts = ["\n".join(filter(str.strip, own)) for own in lines]
    sources = pl.Series("source", [f"{name}/{topic}" for topic in topics])
    rows = documents(name, [1] * len(texts), texts).with_columns(sources)
    yield Batch(rows, counts(unwrapped_files=int(unwrap)))


def read_brown(stream: BinaryIO, name: str, request: Request) -> Iterator[Batch]:
    """One document for each of the 500 texts, with its genre."""
    yield from without_columns(
        name, "built in, with only a genre", request, BUILTIN_CORPORA["brown"]
    )
    with zipfile.ZipFile(stream) as archive, ThreadPoolExecutor(2) as pool:
        listed = sorted(map(str.split, archive.read("brown/cats.txt").decode().splitlines()))
        members = [f"brown/{member}" for member, _ in listed]
        groups = [members[n : n + _FILES_AT_ONCE] for n in range(0, len(members), _FILES_AT_ONCE)]
        texts = list(chain(*pool.map(partial(_brown_texts, archive), groups)))
    rows = documents(name, [1] * len(texts), texts).with_columns(
        source=pl.Series([f"{name}/{member}" for member in members]),
        genre=pl.Series([genre for _, genre in listed]),
    )
    for part in rows.iter_slices(max(1, request.batch_bytes * len(texts) // sum(map(len, texts)))):
        yield Batch(part)


def _brown_texts(archive: zipfile.ZipFile, members: list[str]) -> list[str]:
    return untag(_DIVIDER.encode().join(map(archive.read, members))).split(_DIVIDER)


def untag(tagged: bytes) -> str:
    """Lines of `word/tag` -> lines of words. A word is what stands before its last slash."""
    data = np.frombuffer(tagged + b"\n", np.uint8)
    marks = np.flatnonzero((data <= ord(" ")) | (data == ord("/")))
    is_slash = data[marks] == ord("/")
    tags = np.flatnonzero(is_slash[:-1] & ~is_slash[1:])
    edges = np.zeros(len(data), np.uint8)
    edges[marks[tags]] = edges[marks[tags + 1]] = 1
    words = np.compress(np.bitwise_xor.accumulate(edges) == 0, data).tobytes()
    return b"\n".join(filter(None, map(bytes.strip, words.split(b"\n")))).decode(errors="replace")
