"""What may go from the cache."""

import shutil
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from charlm.storage import Disk, below, storage_of
from charlm.store.derived.entry import Entry
from charlm.store.run import MANIFEST

RUNS_OF_A_DATASET = 2
UNUSED_SECONDS = 8 * 24 * 60 * 60
"""A day more than a weekly job needs."""


def sweep(near: Path, coming: Entry | None = None) -> None:
    """Delete what is no longer used, what killed jobs left, and what belongs to a deleted run.

    Of runs on S3, only those below `near` are looked for: the others may need other credentials.
    """
    kept = Counter([coming.dataset] if coming else [])
    with suppress(OSError):
        for entry in sorted(set(Entry.all()) - {coming}, key=Entry.last_used, reverse=True):
            is_recent = entry.last_used() > time.time() - UNUSED_SECONDS
            stays = is_recent and kept[entry.dataset] < RUNS_OF_A_DATASET and _exists(entry, near)
            kept[entry.dataset] += stays
            for folder in entry.path.glob("*.partial") if stays else [entry.path]:
                with suppress(OSError), entry.lock().acquire(blocking=False):
                    shutil.rmtree(folder)


def _exists(entry: Entry, near: Path) -> bool:
    with suppress(OSError, ValueError):
        run = entry.run()
        is_in_reach = storage_of(run) == Disk() or below(run, near) is not None
        return not is_in_reach or (run / MANIFEST).exists()
    return False
