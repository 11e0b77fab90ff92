"""The metrics that can change while a run stays the same: `new_documents`, `skipped_files`."""

import json
from pathlib import Path

from charlm.sources import Source
from charlm.store.draft import Draft
from charlm.store.manifest import Input, Manifest, Metrics
from charlm.store.run import Run

SEEN = "seen.json"


def record(draft: Draft, source: Source, documents: list[int]) -> None:
    """Keep each input file's content hash and number of documents."""
    seen = [(file.content_hash, count) for file, count in zip(source.files, documents, strict=True)]
    draft.put(SEEN, json.dumps(seen).encode())


def documents_by_file(run: Path) -> list[int]:
    return [documents for _, documents in _read(run)]


def has_read_any(run: Run, source: Source) -> bool:
    seen = dict(_read(run.path))
    return any(file.content_hash in seen for file in source.files)


def inherit(draft: Draft, upstream: Run) -> None:
    draft.adopt(SEEN, upstream.path / SEEN)


def inherit_all(draft: Draft, upstream: list[Run]) -> None:
    draft.put(SEEN, json.dumps([file for run in upstream for file in _read(run.path)]).encode())


def with_new_documents(metrics: Metrics, folder: Path, current: Run | None) -> Metrics:
    """Count a draft's or run's documents in files that the current run did not read."""
    if "new_documents" not in metrics:
        return metrics
    seen = dict(_read(current.path)) if current else {}
    new = sum(documents for content_hash, documents in _read(folder) if content_hash not in seen)
    return metrics | {"new_documents": new}


def with_skipped_files(reused: Manifest, now: Input) -> Metrics:
    """Bring a reused run's metric up to date. Its main input may have gained an empty file."""
    metrics, then = reused.metrics, reused.inputs[0]
    if "skipped_files" not in metrics:
        return metrics
    change = now.get("skipped_files", 0) - then.get("skipped_files", 0)
    return metrics | {"skipped_files": metrics["skipped_files"] + change}


def _read(folder: Path) -> list[tuple[str, int]]:
    try:
        return json.loads((folder / SEEN).read_bytes())
    except FileNotFoundError, ValueError:
        return []  # The current run is damaged, or was imported and has read no documents.
