"""`new_documents`: how much of a run's input its dataset had not seen before."""

import json
from pathlib import Path

from charlm.sources import Source
from charlm.store.draft import Draft
from charlm.store.paths import duplicate, write_whole
from charlm.store.run import Run

SEEN = "seen.json"


def record(draft: Draft, source: Source, documents: list[int]) -> None:
    """Keep each input file's content hash and number of documents with the run."""
    hashes = (file.content_hash for file in source.files)
    write_whole(draft.file(SEEN), json.dumps(list(zip(hashes, documents, strict=True))).encode())


def inherit(draft: Draft, upstream: Run) -> None:
    duplicate(upstream.path / SEEN, draft.file(SEEN))


def new_documents(folder: Path, current: Run | None) -> int:
    """The documents of a draft or run that lie in files which the current run did not read."""
    if current and current.path == folder:
        return 0
    seen = dict(_read(current.path)) if current and SEEN in current.manifest.files else {}
    return sum(documents for content_hash, documents in _read(folder) if content_hash not in seen)


def _read(folder: Path) -> list[tuple[str, int]]:
    return json.loads((folder / SEEN).read_bytes())
