"""Address -> the files behind it."""

from dataclasses import replace
from pathlib import Path

from charlm.errors import InputError, MissingError
from charlm.sources.batch import total_dropped
from charlm.sources.filenames import companions
from charlm.sources.locate.addresses import BUILTIN_CORPORA, redact, scheme
from charlm.sources.locate.catalogue import resolve_builtin
from charlm.sources.locate.local import resolve_local
from charlm.sources.source import Source


def resolve(address: str, *, sha256: str | None = None, out: Path | None = None) -> Source:
    """List and hash what the address holds, downloading it if need be. `out` is left out."""
    sha256 = sha256 and sha256.lower()
    source = _locate(address, sha256, out)
    if not source.folder:
        source = replace(source, files=(replace(source.files[0], is_alone=True),))
    elif skipped := companions([file.name for file in source.files]):
        files = tuple(file for file in source.files if file.name not in skipped)
        dropped = total_dropped([source.dropped, {"skipped_files": len(skipped)}])
        source = replace(source, files=files, dropped=dropped)
    if not source.files:
        count = source.dropped.get("skipped_files")
        note = f" ({count} skipped: empty, hidden or under --out)" if count else ""
        raise MissingError(f"{redact(address)}: no files to read{note}. Check the address.")
    if not source.files[0].size:
        raise InputError(f"{redact(address)} is empty. Give a file that holds text.")
    if sha256:
        _verify(source, sha256, redact(address))
    return source


def _locate(address: str, sha256: str | None, out: Path | None) -> Source:
    if not address.strip() or "\0" in address:
        raise InputError("The address of the input is empty or invalid. Give a file or folder.")
    if address in BUILTIN_CORPORA:
        return resolve_builtin(address)
    match scheme(address):
        case None:
            return resolve_local(address, out)
        case "http" | "https":
            from charlm.sources.locate.cache import resolve_url

            return resolve_url(address.strip(), sha256)
        case "s3":
            from charlm.sources.locate.s3 import resolve_s3

            return resolve_s3(address.strip(), out)
        case other:
            raise InputError(f"{other}:// is not supported. Give a path, http(s):// or s3://…")


def _verify(source: Source, expected: str, shown: str) -> None:
    if len(source.files) > 1:
        raise InputError(f"--sha256 checks one file, but {shown} holds {len(source.files)}.")
    file = source.files[0]
    actual = file.content_hash
    if scheme(file.location):
        from charlm.sources.locate.s3 import sha256_of_object

        actual = sha256_of_object(file)
    if actual != expected:
        raise InputError(f"{shown}: its checksum is {actual}, but --sha256 expects {expected}.")
