"""The few lines that a flow ends with."""

import re
from pathlib import Path

from charlm.frame.definition import Result
from charlm.storage import below, storage_of
from charlm.store.manifest import Json
from charlm.store.run import Run

WIDEST_CELL = 160
_TELLING_AT_ZERO = (
    *("new_documents", "oov", "kept", "matches", "overlapping_documents", "names", "samples"),
    *("collocations", "key_ngrams", "trends"),
)
# Controls could steer a terminal, and directional overrides could disguise a line.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def summary(result: Result) -> str:
    run, notes = result.run, "\n".join(map(plain, result.notes))
    written = [*_paths(run), *filter(None, [result.export])]
    published = "\n  ".join([result.headline, *map(plain, written)])
    blocks = table(run.manifest.preview), figures(run), notes, published
    return "\n\n".join(block for block in blocks if block)


def figures(run: Run) -> str:
    metrics = run.manifest.metrics.items()
    shown = {name: value for name, value in metrics if value or name in _TELLING_AT_ZERO}
    width = max(map(len, shown), default=0)
    return "\n".join(f"{name:<{width}}  {cell(value)}" for name, value in shown.items())


def _paths(run: Run) -> list[str]:
    current = run.path.parent.parent / "current"
    storage = storage_of(run.path)
    folder = current if storage.real(current) == storage.real(run.path) else run.path
    folder = Path(*steps) if (steps := below(folder, Path.cwd())) else folder
    names = [facts["path"] for facts in run.manifest.tables.values()]
    names += [name for name in ("model.arpa", "index.html") if name in run.manifest.files]
    return [f"{folder}/{name}" for name in names]


def table(rows: list[dict[str, Json]]) -> str:
    if not rows:
        return ""
    columns = []
    for name, first in rows[0].items():
        cells = [name, *(cell(row[name]) for row in rows)]
        pad = str.rjust if isinstance(first, int | float) else str.ljust
        columns.append([pad(text, max(map(len, cells))) for text in cells])
    return "\n".join("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))


def cell(value: Json) -> str:
    if isinstance(value, list):
        return (" | " if value and isinstance(value[0], list) else "  ").join(map(cell, value))
    if isinstance(value, bool) or not isinstance(value, int | float):
        text = plain("" if value is None else str(value))
        return text if len(text) <= WIDEST_CELL else text[: WIDEST_CELL - 1] + "…"
    return f"{value:,}" if isinstance(value, int) else f"{value:,.3f}"
