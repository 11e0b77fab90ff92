"""Several sources as one, to be read in the order given."""

from dataclasses import replace

from charlm.sources.batch import total_dropped
from charlm.sources.source import Source


def combined(parts: list[Source]) -> Source:
    if len(parts) == 1:
        return parts[0]
    # A file's name becomes its documents' `source`, so it must tell the parts apart.
    prefixes = [f"{part.name}/" if part.folder else "" for part in parts]
    names = [
        prefix + f.name for prefix, part in zip(prefixes, parts, strict=True) for f in part.files
    ]
    if len(set(names)) < len(names):
        prefixes = [f"{number}/{prefix}" for number, prefix in enumerate(prefixes, start=1)]
    parts = [
        replace(
            part,
            files=tuple(
                replace(file, name=prefix + file.name, is_alone=False) for file in part.files
            ),
        )
        for prefix, part in zip(prefixes, parts, strict=True)
    ]
    return Source(
        name="-".join(dict.fromkeys(part.name for part in parts)),
        address="+".join(part.address for part in parts),
        files=tuple(file for part in parts for file in part.files),
        dropped=total_dropped(part.dropped for part in parts),
        parts=tuple(parts),
    )
