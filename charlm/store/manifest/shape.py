"""The fields of a manifest. It may have been edited, so each is checked when it is read."""

import json
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Annotated, Any, NotRequired, TypedDict

from pydantic import AfterValidator, Field

Json = Any
Metrics = dict[str, Json]


class Input(TypedDict):
    """What a run was made from. For another run, `address` is its path below the output root."""

    role: str
    address: str
    content_hash: str
    skipped_files: NotRequired[int]
    """It can change while the content stays the same."""


class TableFacts(TypedDict):
    path: str
    rows: int


class Timings(TypedDict):
    started: Annotated[str, AfterValidator(lambda text: datetime.fromisoformat(text) and text)]
    seconds: float


@dataclass(frozen=True)
class Manifest:
    format_version: Annotated[int, Field(ge=1)]
    charlm_version: str
    kind: str
    dataset: str
    run: str
    origin: str
    """The address that the data first came from, which owns the dataset's default name."""
    fingerprint: str
    """Equal for runs that hold the same rows."""
    requested: bool
    """False for a run that was made on the way to another."""
    parameters: dict[str, Json]
    rules: dict[str, Json]
    """The `tokenizer` and a model's `smoothing`, as data that no later release can change."""
    inputs: Annotated[list[Input], Field(min_length=1)]
    tables: dict[str, TableFacts]
    metrics: Metrics
    preview: list[dict[str, Json]]
    timings: Timings
    files: dict[str, int]

    def __post_init__(self) -> None:
        if unlisted := self.tables.keys() - {name.partition("/")[0] for name in self.files}:
            raise ValueError(f"{min(unlisted)} has no file")

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=2)
