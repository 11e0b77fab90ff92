"""The options of the name flows."""

from typing import Annotated, Literal, Self

import polars as pl
from pydantic import Field, field_validator, model_validator

from charlm.names.alphabet import LONGEST_NAME
from charlm.options import Addresses, Options
from charlm.sources import ReadOptions

Architecture = Literal["lstm", "window"]
DEFAULT_LIST = "cities:DE"
NAMES_HELP = "cities:DE (any country), german-cities, us-cities, pokemon, or a file or address"
MODEL_HELP = "A name model's dataset under --out, NAME@RUN, or the path of a dataset or run"


class RowOptions(ReadOptions):
    """The list"""

    where: Annotated[list[str], Field(description="Keep the rows where COLUMN=VALUE")] = Field(
        default=[]
    )

    @field_validator("where")
    @classmethod
    def _conditions(cls, conditions: list[str]) -> list[str]:
        for condition in conditions:
            if "=" not in condition.strip()[1:]:
                raise ValueError(f"{condition!r} is no condition. Write it like country=Germany")
        return conditions


class ListOptions(RowOptions):
    """The list"""

    names: Annotated[Addresses, Field(description=f"{NAMES_HELP} (default: {DEFAULT_LIST})")] = (
        Field(default=[])
    )
    drop_chars: Annotated[
        str | None, Field(description="Reject names that hold one of these characters")
    ] = None

    @property
    def lists(self) -> list[str]:
        return self.names or [DEFAULT_LIST]

    def default_source(self) -> tuple[str, str] | None:
        return None if self.names else ("--names", DEFAULT_LIST)


class ArchitectureOptions(Options):
    """The model"""

    architecture: Annotated[
        Architecture,
        Field(description="lstm reads the whole name; window only its last few characters"),
    ] = "lstm"
    window: Annotated[
        int, Field(ge=1, le=20, description="Characters that the window model reads")
    ] = 4

    @model_validator(mode="after")
    def _window_is_used(self) -> Self:
        if (
            self.architecture != "window"
            and self.window != type(self).model_fields["window"].default
        ):
            raise ValueError("--window has no effect on the lstm. Add --architecture window.")
        return self


class SequenceOptions(ListOptions, ArchitectureOptions):
    pass


class EpochOptions(ArchitectureOptions):
    """The model"""

    epochs: Annotated[
        int | None,
        Field(ge=1, le=10_000, description="Passes over the list (default: stop early)"),
    ] = None


class TrainOptions(EpochOptions):
    """The model"""

    seed: Annotated[int, Field(ge=0, lt=2**63, description="Seed of the training")] = 0


class DrawOptions(Options):
    """Generating"""

    count: Annotated[int, Field(ge=1, le=100_000_000, description="Names to generate")] = 100
    temperature: Annotated[
        float | None,
        Field(ge=0, description="Higher is bolder, 0 is greedy (default: 0.7; window: 0.4)"),
    ] = None
    starts_with: Annotated[str, Field(description="The beginning of every name")] = ""
    ends_with: Annotated[str, Field(description="The ending of every name")] = ""
    pattern: Annotated[
        str | None, Field(description="A regular expression found in every name, in any case")
    ] = None
    min_length: Annotated[
        int | None,
        Field(
            ge=1, le=LONGEST_NAME, description="Fewest characters (default: the list's shortest)"
        ),
    ] = None
    max_length: Annotated[
        int | None,
        Field(ge=1, le=LONGEST_NAME, description="Most characters (default: the list's longest)"),
    ] = None
    min_distance: Annotated[
        int | None, Field(ge=1, le=LONGEST_NAME, description="Fewest edits from every known name")
    ] = None
    never_repeat: Annotated[
        bool, Field(description="Leave out every name that this dataset ever published")
    ] = False
    unfiltered: Annotated[
        bool, Field(description="Plain draws, known names and duplicates included")
    ] = False
    seed: Annotated[
        int | None, Field(ge=0, lt=2**63, description="Seed of the draws (default: a fresh one)")
    ] = None

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            pl.Series([""]).str.contains(f"(?i){pattern or ''}")
        except pl.exceptions.PolarsError as error:
            causes = [line for line in str(error).splitlines() if line.startswith("error: ")]
            cause = causes[0].removeprefix("error: ") if causes else "it is too large"
            raise ValueError(f"{pattern!r} is no regular expression: {cause}") from None
        return pattern

    @model_validator(mode="after")
    def _lengths_agree(self) -> Self:
        if self.max_length and (self.min_length or 1) > self.max_length:
            raise ValueError(f"--min-length is above --max-length {self.max_length}. Lower it.")
        return self
