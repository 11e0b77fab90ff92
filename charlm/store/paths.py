"""One kind of path for local folders and S3."""

from pathlib import Path
from typing import cast

from charlm.errors import InputError


def location(address: str | Path) -> Path:
    """An absolute local path, or for `s3://…` an object with the same methods."""
    text = str(address)
    if text.startswith("s3://"):
        from upath import UPath

        # Other processes write to the bucket too, so listings must not be remembered.
        return cast(Path, UPath(text.rstrip("/"), use_listings_cache=False))
    if "://" in text:
        raise InputError(f"{text.split('://')[0]}:// is not supported here. Give a path or s3://…")
    return Path(text).expanduser().absolute()


def is_remote(path: Path) -> bool:
    return str(path).startswith("s3://")
