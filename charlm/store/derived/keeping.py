"""Finding a run's arrays in the cache, or making them there."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from filelock import Timeout

from charlm.arrays.mapped import Arrays, Build, from_folder, in_folder, in_temporary_file, made_by
from charlm.errors import UnavailableError, s3_errors_translated
from charlm.runtime.progress import log
from charlm.runtime.stopping import stop_if_asked
from charlm.storage import Disk, children
from charlm.store.derived.folder import CacheFolder
from charlm.store.derived.sweeping import sweep


def derived(run: Path, name: str, arrays: list[str], build: Build) -> Arrays:
    """The `arrays` that `build` allocates and fills. Without a cache, each call builds them."""
    cached = CacheFolder.of(run)
    if found := _mapped(cached, name, arrays):
        return found
    sweep(run.parent, cached)
    try:
        with s3_errors_translated(), _holding(cached):
            if not _mapped(cached, name, arrays):  # Another process may have been quicker.
                cached.create(run)
                _write(cached.path / name, build)
    except UnavailableError:
        raise
    except OSError as error:
        log.warning(f"The model's {name} cannot be kept for the next job: {error}")
    return _mapped(cached, name, arrays) or made_by(build, in_temporary_file)


def _mapped(cached: CacheFolder, name: str, arrays: list[str]) -> Arrays | None:
    with suppress(OSError, ValueError):
        found = {array: from_folder(cached.path / name, array) for array in arrays}
        cached.touch()
        return found
    return None


@contextmanager
def _holding(cached: CacheFolder) -> Iterator[None]:
    cached.path.parent.mkdir(parents=True, exist_ok=True)
    lock = cached.lock()
    while not lock.is_locked:
        stop_if_asked()
        with suppress(Timeout):
            lock.acquire(timeout=0.2)
    try:
        yield
    finally:
        lock.release()


def _write(folder: Path, build: Build) -> None:
    disk, draft = Disk(), folder.with_suffix(".partial")
    disk.remove(draft)
    disk.remove(folder)
    try:
        build(partial(in_folder, disk.make_folder(draft)))
        for file in children(draft):
            disk.flush(file)
        draft.rename(folder)
    finally:
        disk.remove(draft)
