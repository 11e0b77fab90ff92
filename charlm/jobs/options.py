"""The options that every flow takes."""

from typing import Any

from pydantic import field_validator

from charlm.jobs.gates import Gate
from charlm.options import Options, option
from charlm.runtime.memory import parse_size
from charlm.store.dataset import checked_name


class JobOptions(Options):
    """Every flow"""

    out: str | None = option(
        None, "Output root: a folder or s3://… (default: $CHARLM_OUT, else data)", title="FOLDER"
    )
    dataset: str | None = option(
        None, "Name to publish under (default: the input's name)", title="NAME"
    )
    force: bool = option(False, "Run even when up to date")
    keep: int | None = option(None, "Delete this dataset's runs beyond the newest N", ge=1)
    expect: list[str] = option(
        [], "Publish only if a metric meets this, as in 'tokens>=1e6'", title="CONDITION"
    )
    memory: str | None = option(
        None, "Memory budget, as in 2GB (default: half the machine's)", title="SIZE"
    )
    scheduler: str | None = option(
        None, "Address of a Dask scheduler to run the shards on", title="ADDRESS"
    )

    @field_validator("dataset", "memory", "expect")
    @classmethod
    def _readable(cls, value: Any, info: Any) -> Any:
        check = {"dataset": checked_name, "memory": parse_size, "expect": Gate.parse}
        for text in value if isinstance(value, list) else [value]:
            if text is not None:
                check[info.field_name](text)
        return value
