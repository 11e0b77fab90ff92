"""Arrays that are filled in place, in memory or in mapped files that need not fit in it."""

from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO

import numpy as np

from charlm.runtime.stopping import stop_if_asked

Allocate = Callable[[str, int, type], np.ndarray]
"""Given a name, a length and a type: an array of zeros."""
Build = Callable[[Allocate], object]
Arrays = dict[str, np.ndarray]

_ZEROS_AT_ONCE = 4 << 20


def made_by(build: Build, allocate: Allocate) -> Arrays:
    arrays: Arrays = {}
    build(lambda name, length, dtype: arrays.setdefault(name, allocate(name, length, dtype)))
    return arrays


def in_memory(name: str, length: int, dtype: type) -> np.ndarray:
    return np.zeros(length, dtype)


def in_temporary_file(name: str, length: int, dtype: type) -> np.ndarray:
    """The file has no name, and so goes with the process however that ends."""
    with TemporaryFile() as file:
        return _zeros_in(file, length, dtype)


def in_folder(folder: Path, name: str, length: int, dtype: type) -> np.ndarray:
    with (folder / f"{name}.npy").open("w+b") as file:
        return _zeros_in(file, length, dtype)


def from_folder(folder: Path, name: str) -> np.ndarray:
    """To read. A file that is cut short raises `ValueError`."""
    return np.asarray(np.lib.format.open_memmap(folder / f"{name}.npy", "r"))


def _zeros_in(file: BinaryIO, length: int, dtype: type) -> np.ndarray:
    """They are written out, since a full disk under a mapped file would kill the process."""
    kind, header, zeros = np.dtype(dtype), BytesIO(), memoryview(bytes(_ZEROS_AT_ONCE))
    fields = {"descr": kind.str, "fortran_order": False, "shape": (length,)}
    np.lib.format.write_array_header_1_0(header, fields)
    # From the very start, so that Linux can cache the file in huge pages, which read faster.
    for left in range(header.tell() + length * kind.itemsize, 0, -len(zeros)):
        stop_if_asked()
        file.write(zeros[:left])
    file.seek(0)
    file.write(header.getvalue())
    file.flush()
    return np.asarray(np.memmap(file, kind, "r+", header.tell(), (length,)))
