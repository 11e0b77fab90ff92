"""The options that every flow takes."""

from typing import Annotated, Any

from pydantic import Field, field_validator

from charlm.jobs.gates import Gate
from charlm.options import Options
from charlm.runtime.memory import parse_size
from charlm.store.dataset import checked_name


class JobOptions(Options):
    """Every flow"""

    out: Annotated[
        str | None,
        Field(description="Output root: a folder or s3://… (default: $CHARLM_OUT, else data)"),
    ] = None
    dataset: Annotated[
        str | None, Field(description="Name to publish under (default: the input's name)")
    ] = None
    force: Annotated[bool, Field(description="Run even when up to date")] = False
    keep: Annotated[
        int | None, Field(ge=1, description="Delete this dataset's runs beyond the newest N")
    ] = None
    expect: Annotated[
        list[str], Field(description="Publish only if a metric meets this, as in 'tokens>=1e6'")
    ] = Field(default=[])
    memory: Annotated[
        str | None, Field(description="Memory budget, as in 2GB (default: half the machine's)")
    ] = None
    scheduler: Annotated[
        str | None, Field(description="Address of a Dask scheduler to run the shards on")
    ] = None

    @field_validator("dataset", "memory", "expect")
    @classmethod
    def _readable(cls, value: Any, info: Any) -> Any:
        check = {"dataset": checked_name, "memory": parse_size, "expect": Gate.parse}
        for text in value if isinstance(value, list) else [value]:
            if text is not None:
                check[info.field_name](text)
        return value
