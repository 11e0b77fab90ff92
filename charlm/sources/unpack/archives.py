"""The members of zip and tar archives, as streams. Nothing is written under a member's name."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, BinaryIO

from charlm.sources.filenames import companions, is_hidden, printable
from charlm.sources.limits import Expansion, UnreadableError
from charlm.sources.unpack.streams import damage_reported, drain, unpacked

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

Member = tuple[str, Callable[[], BinaryIO] | None]
"""A member's name in the rows, and how to open it; None for one that is skipped."""


def is_zip(start: bytes) -> bool:
    return start.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_tar(start: bytes) -> bool:
    return start[257:263] in (b"ustar\0", b"ustar ") and b"\0" in start[:257]


def open_zip(stream: BinaryIO, name: str, expansion: Expansion) -> ZipFile:
    from zipfile import ZipFile

    with damage_reported(name, "zip file"):
        archive = ZipFile(stream)
    expansion.expect(sum(member.file_size for member in archive.infolist()))
    return archive


def zip_members(archive: ZipFile, name: str, expansion: Expansion) -> Iterator[Member]:
    """In the order of their names, like a folder's files."""
    skipped = companions(archive.namelist())
    for member in sorted(archive.infolist(), key=lambda member: member.filename):
        if not member.filename.endswith(("/", "\\")):
            label, hidden = _label(name, member.filename)
            is_link = member.external_attr >> 28 == 0xA
            wanted = member.file_size and not (hidden or is_link or member.filename in skipped)
            yield label, partial(_unzip, archive, member, label, expansion) if wanted else None


def _unzip(archive: ZipFile, member: ZipInfo, label: str, expansion: Expansion) -> BinaryIO:
    if member.flag_bits & 1:
        raise UnreadableError(f"{label} is protected by a password. Unpack it first.")
    with damage_reported(label, "zip file"):
        return unpacked(archive.open(member), label, expansion)


def tar_members(stream: BinaryIO, name: str, expansion: Expansion) -> Iterator[Member]:
    """In the archive's order, since a compressed tar file can only be read from its start."""
    import tarfile

    class WholeHeader(tarfile.TarInfo):
        """Left to itself, tarfile takes a missing or damaged header for the archive's end."""

        @classmethod
        def fromtarfile(cls, archive: tarfile.TarFile) -> WholeHeader:
            try:
                return super().fromtarfile(archive)
            except tarfile.HeaderError as error:
                if type(error).__name__ == "EOFHeaderError":
                    raise
                raise tarfile.ReadError(str(error)) from None

    with (
        damage_reported(name, "tar file"),
        tarfile.open(fileobj=stream, mode="r|", tarinfo=WholeHeader) as archive,
    ):
        for member in archive:
            label, hidden = _label(name, member.name)
            content = archive.extractfile(member) if member.isfile() else None
            if content and member.size and not (hidden or companions([member.name])):
                # Only a sparse member is larger than the bytes that it takes in the archive.
                counted = expansion if member.issparse() else None
                yield label, partial(unpacked, content, label, counted)
            elif not member.isdir():
                yield label, None
    drain(stream)  # A compressed file's checksum is at its very end.


def _label(archive: str, member: str) -> tuple[str, bool]:
    parts = [part for part in member.replace("\\", "/").split("/") if part not in ("", ".", "..")]
    return printable("/".join([archive, *parts])), any(map(is_hidden, parts))
