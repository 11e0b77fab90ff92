"""What an address stands for: a list of files, each with a hash of its content."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property


@dataclass(frozen=True)
class SourceFile:
    name: str
    """Relative to the folder, or to the fixed start of a glob; else the base name."""
    location: str
    """An absolute local path or an s3:// address."""
    content_hash: str
    """The SHA-256 of the bytes; on S3, the ETag."""
    size: int
    modified_ns: int | None = None
    """When a local file was last written, unless it is one that never changes."""
    format: str | None = None
    """A built-in corpus, or the format that a server declared."""
    is_alone: bool = False
    """Whether it was named by itself, and is all that is read."""
    content: bytes | None = field(default=None, compare=False, repr=False)
    """If it was fetched ahead."""


@dataclass(frozen=True)
class Source:
    name: str
    """The default name of datasets made from it."""
    address: str
    """Its identity: the same from any working folder, and free of secrets."""
    files: tuple[SourceFile, ...]
    dropped: dict[str, int] = field(default_factory=dict)
    folder: str = ""
    """For a folder or a glob: where its files are looked for, and below, by what pattern."""
    pattern: tuple[str, ...] = ()
    parts: tuple[Source, ...] = ()
    """The sources that it was combined from, if several."""

    @cached_property
    def content_hash(self) -> str:
        listing = "".join(f"{f.name}\0{f.content_hash}\0{f.format or ''}\0" for f in self.files)
        return hashlib.sha256(listing.encode()).hexdigest()
