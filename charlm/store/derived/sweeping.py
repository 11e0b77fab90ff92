"""What may go from the cache."""

import shutil
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from charlm.storage import Disk, below, storage_of
from charlm.store.derived.folder import CacheFolder
from charlm.store.run import MANIFEST

RUNS_OF_A_DATASET = 2
UNUSED_SECONDS = 8 * 24 * 60 * 60
"""A day more than a weekly job needs."""


def sweep(near: Path, coming: CacheFolder | None = None) -> None:
    """Delete what is no longer used, what killed jobs left, and what belongs to a deleted run.

    Of runs on S3, only those below `near` are looked for: the others may need other credentials.
    """
    kept = Counter([coming.dataset] if coming else [])
    with suppress(OSError):
        for cached in sorted(
            set(CacheFolder.all()) - {coming}, key=CacheFolder.last_used, reverse=True
        ):
            is_recent = cached.last_used() > time.time() - UNUSED_SECONDS
            stays = is_recent and kept[cached.dataset] < RUNS_OF_A_DATASET and _exists(cached, near)
            kept[cached.dataset] += stays
            for folder in cached.path.glob("*.partial") if stays else [cached.path]:
                with suppress(OSError), cached.lock().acquire(blocking=False):
                    shutil.rmtree(folder)


def _exists(cached: CacheFolder, near: Path) -> bool:
    with suppress(OSError, ValueError):
        run = cached.run()
        is_in_reach = storage_of(run) == Disk() or below(run, near) is not None
        return not is_in_reach or (run / MANIFEST).exists()
    return False
