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
from charlm.store.derived.entry import Entry
from charlm.store.derived.sweeping import sweep


def derived(run: Path, name: str, arrays: list[str], build: Build) -> Arrays:
    """The `arrays` that `build` allocates and fills. Without a cache, each call builds them."""
    entry = Entry.of(run)
    if found := _mapped(entry, name, arrays):
        return found
    sweep(run.parent, entry)
    try:
        with s3_errors_translated(), _holding(entry):
            if not _mapped(entry, name, arrays):  # Another process may have been quicker.
                entry.create(run)
                _write(entry.path / name, build)
    except UnavailableError:
        raise
    except OSError as error:
        log.warning(f"The model's {name} cannot be kept for the next job: {error}")
    return _mapped(entry, name, arrays) or made_by(build, in_temporary_file)


def _mapped(entry: Entry, name: str, arrays: list[str]) -> Arrays | None:
    with suppress(OSError, ValueError):
        found = {array: from_folder(entry.path / name, array) for array in arrays}
        entry.touch()
        return found
    return None


@contextmanager
def _holding(entry: Entry) -> Iterator[None]:
    entry.path.parent.mkdir(parents=True, exist_ok=True)
    lock = entry.lock()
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
