"""A file of named arrays of any lengths, for data that only charlm reads."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa

from charlm.storage import storage_of

Arrays = Mapping[str, pa.Array | np.ndarray | pl.DataFrame]


def save(path: Path, arrays: Arrays) -> None:
    """For scratch files, which need not outlast a power cut."""
    storage_of(path).write_whole(path, as_bytes(arrays), flush=False)


def as_bytes(arrays: Arrays) -> memoryview:
    """An Arrow IPC file of one row, in which each array is a list."""
    lists = {
        name: pa.LargeListArray.from_arrays(np.array([0, len(array)]), _as_array(array))
        for name, array in arrays.items()
    }
    batch, content = pa.record_batch(lists), pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with pa.ipc.new_file(content, batch.schema, options=options) as writer:
        writer.write(batch)
    return memoryview(content.getvalue())


def load(path: Path, *names: str) -> list[pa.Array]:
    with path.open("rb") as file:
        schema = pa.ipc.open_file(file).schema
        wanted = [schema.get_field_index(name) for name in names]
        options = pa.ipc.IpcReadOptions(included_fields=wanted, use_threads=False)
        batch = pa.ipc.open_file(file, options=options).get_batch(0)
    return [batch[name].values for name in names]


def names_in(path: Path) -> list[str]:
    with path.open("rb") as file:
        return list(pa.ipc.open_file(file).schema.names)


def load_numbers(path: Path, *names: str) -> list[np.ndarray]:
    return [array.to_numpy() for array in load(path, *names)]


def load_frame(path: Path, name: str) -> pl.DataFrame:
    return pl.Series(load(path, name)[0]).struct.unnest()


def _as_array(array: pa.Array | np.ndarray | pl.DataFrame) -> pa.Array | np.ndarray:
    return array.to_struct().rechunk().to_arrow() if isinstance(array, pl.DataFrame) else array
