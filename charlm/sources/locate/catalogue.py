"""The built-in sources, and where their files are found."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from charlm.errors import InputError, UnavailableError
from charlm.runtime.progress import log
from charlm.sources.locate.addresses import scheme
from charlm.sources.locate.local import cache_folder, describe, sha256_of
from charlm.sources.source import Source, SourceFile


@dataclass(frozen=True)
class Pinned:
    url: str
    sha256: str


_NLTK = "https://raw.githubusercontent.com/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28"
_PAULE = (
    "https://raw.githubusercontent.com/tadeaspaule/tp-datasets/"
    "2ba2d2afdbfafdbce28f11ea199ef289f8d23e59"
)
FILES = {
    "brown.zip": Pinned(
        f"{_NLTK}/packages/corpora/brown.zip",
        "9b275f9b3b95d7bd66ccfb7cd259f445a13bbe5d1f4107aba09fd3e8364bafa6",
    ),
    "world-cities.csv": Pinned(
        f"{_PAULE}/Datasets/World_Cities/world-cities.csv",
        "4d2469729be61b55fcc758ab16bf590196733ff99f1c80e361623decb34ac35d",
    ),
    "poke_info.csv": Pinned(
        f"{_PAULE}/Datasets/pokemon/poke_info.csv",
        "a6e4b8f8a6c0c341bc8fa4a756369a9d421efacabf3575c7775f251c8d558adf",
    ),
}


def resolve_builtin(name: str) -> Source:
    if name == "brown":
        path = fetch_builtin("brown.zip")
        file = SourceFile("brown.zip", str(path), FILES["brown.zip"].sha256, path.stat().st_size)
    else:
        module = find_spec("pydoc_data.topics")
        if not module or not module.origin:
            raise InputError("This Python lacks pydoc_data, so python-docs. Give another --corpus.")
        file = describe(name, module.origin)
    return Source(name, name, (replace(file, format=name),))


def fetch_builtin(name: str) -> Path:
    """A checked copy of one of `FILES`: from the mirror, this machine, or its public address."""
    pinned = FILES[name]
    for path in _copies(name):
        if path.is_file():
            if sha256_of(path) == pinned.sha256:
                return path.absolute()
            log.warning("Ignoring %s: its checksum is not that of %s", path, name)
    from charlm.sources.locate.cache import fetch

    try:
        return fetch(pinned.url, pinned.sha256).path
    except (InputError, UnavailableError) as error:
        raise type(error)(
            f"{error} Without a network, save {pinned.url} as {cache_folder() / name}, or set "
            "CHARLM_MIRROR to a folder or address that holds it."
        ) from None


def _copies(name: str) -> Iterator[Path]:
    mirror = os.environ.get("CHARLM_MIRROR", "")
    if scheme(mirror):
        yield from _download_from_mirror(mirror, name)
    elif mirror:
        yield Path(mirror).expanduser() / name
    yield cache_folder() / name
    if name == "brown.zip":
        yield from (folder / "corpora" / name for folder in _nltk_folders())


def _download_from_mirror(mirror: str, name: str) -> Iterator[Path]:
    from charlm.sources.locate.cache import fetch

    folder, mark, query = mirror.partition("?")
    try:
        yield fetch(f"{folder.rstrip('/')}/{name}{mark}{query}", FILES[name].sha256).path
    except (InputError, UnavailableError) as error:
        log.warning("CHARLM_MIRROR failed: %s", str(error))


def _nltk_folders() -> list[Path]:
    """Where NLTK looks, without the second that importing it takes."""
    chosen = [Path(part) for part in os.environ.get("NLTK_DATA", "").split(os.pathsep) if part]
    parents = [os.path.expanduser("~"), os.environ.get("APPDATA"), sys.prefix]  # noqa: PTH111
    for prefix in (sys.prefix, "/usr", "/usr/local"):
        parents += [f"{prefix}/share", f"{prefix}/lib"]
    return chosen + [Path(parent, "nltk_data") for parent in parents if parent]
