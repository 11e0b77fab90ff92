"""Which files a folder or glob holds, on a disk or on S3."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from charlm.sources.filenames import is_hidden
from charlm.sources.locate.addresses import has_wildcard

Children = Callable[[str], Iterable[tuple[str, bool]]]
"""Given a folder below the root (`""` or `"a/b/"`), its entries' names and which are folders."""

EVERYTHING = ("**", "*")


def split_glob(address: str, exists: Callable[[str], bool]) -> tuple[str, list[str]]:
    """The fixed folder that a glob starts in, and the parts of the pattern below it."""
    parts = address.rstrip("/").split("/")
    fixed = 1
    while fixed < len(parts) - 1 and (
        not has_wildcard(parts[fixed]) or exists("/".join(parts[: fixed + 1]))
    ):
        fixed += 1
    return "/".join(parts[:fixed]) or "/", parts[fixed:]


@dataclass
class Listing:
    children: Children
    excluded: Callable[[str], bool]
    """Whether a folder below the root is not to be read."""
    skipped: int = 0

    def find(self, pattern: Sequence[str]) -> list[str]:
        """The matching files, sorted. A matching folder stands for all that it holds."""
        passed_over: set[str] = set()
        names = sorted(set(self._walk("", tuple(pattern), passed_over)))
        self.skipped = len(passed_over)
        return names

    def _walk(self, folder: str, pattern: tuple[str, ...], passed_over: set[str]) -> Iterator[str]:
        if pattern in ((), ("**",)):
            pattern = EVERYTHING
        for name, is_folder in self.children(folder):
            path = folder + name
            for part, rest in _steps(name, is_folder, pattern):
                unwanted = is_hidden(name) and not is_hidden(part)
                if unwanted or (is_folder and self.excluded(path)):
                    passed_over.add(path)
                elif is_folder:
                    yield from self._walk(path + "/", rest, passed_over)
                else:
                    yield path


def matches(path: list[str], pattern: tuple[str, ...]) -> bool:
    """Whether a file that lay these steps below the root would be found."""

    def children(folder: str) -> list[tuple[str, bool]]:
        depth = folder.count("/")
        return [(path[depth], depth < len(path) - 1)]

    return bool(path and Listing(children, lambda folder: False).find(pattern))


def _steps(
    name: str, is_folder: bool, pattern: tuple[str, ...]
) -> list[tuple[str, tuple[str, ...]]]:
    """Each part of the pattern that this entry can match, with what is then left to match."""
    if pattern in (EVERYTHING, ("**",)):
        return [("*", EVERYTHING)]
    part, rest = pattern[0], pattern[1:]
    if part == "**":
        return [(part, pattern)] * is_folder + _steps(name, is_folder, rest)
    fits = name == part or fnmatchcase(name, part)
    return [(part, rest)] if fits and (is_folder or not rest) else []
