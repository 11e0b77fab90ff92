"""The options of the name flows."""

from typing import Literal, Self

from pydantic import model_validator

from charlm.names.alphabet import LONGEST_NAME
from charlm.names.architectures import ARCHITECTURES
from charlm.options import Addresses, Options, Pattern, Patterns, Shares, option
from charlm.sources import ReadOptions

DEFAULT_LIST = "cities:DE"
NAMES_HELP = "cities:DE (any country), german-cities, us-cities, pokemon, or a file or address"
MODEL_HELP = "A name model's dataset under --out, NAME@RUN, or the path of a dataset or run"


class ListOptions(ReadOptions):
    """The list"""

    names: Addresses = option([], f"{NAMES_HELP} (default: {DEFAULT_LIST})", title="SOURCE")
    drop_chars: str | None = option(
        None, "Reject names that hold one of these characters", title="CHARACTERS"
    )
    by: str | None = option(
        None, "Learn a style for each value of this column; source is the file", title="COLUMN"
    )
    frequency: str | None = option(
        None, "A column of numbers: common names weigh more", title="COLUMN"
    )


class ScoreOptions(ReadOptions):
    """Scoring"""

    by: str | None = option(
        None, "The column of each name's group (default: the likeliest group)", title="COLUMN"
    )


class ArchitectureOptions(Options):
    """The model"""

    architecture: Literal["lstm", "window"] = option(
        "lstm", "lstm reads the whole name; window only its last few characters"
    )
    window: int = option(4, "Characters that the window model reads", ge=1, le=20)

    @model_validator(mode="after")
    def _window_is_used(self) -> Self:
        if self.changed("window") and not ARCHITECTURES[self.architecture].reads_windows:
            raise ValueError("--window has no effect on the lstm. Add --architecture window.")
        return self


class SequenceOptions(ListOptions, ArchitectureOptions):
    pass


class EpochOptions(ArchitectureOptions):
    """The model"""

    epochs: int | None = option(None, "Passes over the list (default: stop early)", ge=1, le=10_000)


class TrainOptions(EpochOptions):
    """The model"""

    seed: int = option(0, "Seed of the training", ge=0, lt=2**63)


class BlendOptions(Options):
    """Generating"""

    weight: Shares = option([], "One for each --model, to blend them by (default: equal)")


class DrawOptions(Options):
    """Generating"""

    count: int = option(100, "Names to generate, for each group", ge=1, le=100_000_000)
    temperature: float | None = option(
        None, "Higher is bolder, 0 is greedy (default: 0.7; window: 0.4)", ge=0
    )
    starts_with: str = option("", "The beginning of every name", title="TEXT")
    ends_with: str = option("", "The ending of every name", title="TEXT")
    pattern: Pattern = option(
        None, "A regular expression found in every name, in any case", title="REGEX"
    )
    min_length: int | None = option(
        None, "Fewest characters (default: the list's shortest)", ge=1, le=LONGEST_NAME
    )
    max_length: int | None = option(
        None, "Most characters (default: the list's longest)", ge=1, le=LONGEST_NAME
    )
    min_distance: int | None = option(
        None, "Fewest edits from every known name", ge=1, le=LONGEST_NAME
    )
    reject: Patterns = option([], "Leave out names with this regular expression", title="REGEX")
    allow_rude: bool = option(False, "Do not block names that hold a slur or an obscenity")
    never_repeat: bool = option(False, "Leave out every name that this dataset ever published")
    unfiltered: bool = option(False, "Plain draws, known names and duplicates included")
    seed: int | None = option(None, "Seed of the draws (default: a fresh one)", ge=0, lt=2**63)

    @model_validator(mode="after")
    def _lengths_agree(self) -> Self:
        if self.max_length and (self.min_length or 1) > self.max_length:
            raise ValueError(f"--min-length is above --max-length {self.max_length}. Lower it.")
        return self
