"""The base of every group of options.

A group is declared once, beside the code that it steers. A flow's options inherit from several
groups, and become its command line and its deployment's parameters.
"""

import secrets
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from charlm.errors import InputError

REQUIRED = ...
_NUMBERS = {"int_parsing": "a whole number in digits", "float_parsing": "a number such as 0.3"}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def option(default: Any, description: str, **bounds: Any) -> Any:
    return Field(default, description=description, **bounds)


def seed_or_fresh(seed: int | None) -> int:
    return secrets.randbits(32) if seed is None else seed


def _as_addresses(given: Any) -> Any:
    given = [] if given is None else given
    addresses = given if isinstance(given, list | tuple) else [given]
    for address in addresses:
        if not isinstance(address, str | Path | int | float):
            raise ValueError(
                f"give an address, not a {type(address).__name__}. Save a table to a file first."
            )
    return list(map(str, addresses))


Addresses = Annotated[list[Annotated[str, Field(min_length=1)]], BeforeValidator(_as_addresses)]
"""One or several, read in order."""
Shares = list[Annotated[float, Field(gt=0)]]


def _compiled(pattern: str | None) -> str | None:
    import polars as pl  # Not before the frame has set up the process.

    try:
        pl.Series([""]).str.contains(f"(?i){pattern or ''}")
    except pl.exceptions.PolarsError as error:
        causes = [line for line in str(error).splitlines() if line.startswith("error: ")]
        cause = causes[0].removeprefix("error: ") if causes else "it is too large"
        raise ValueError(f"{pattern!r} is no regular expression: {cause}") from None
    return pattern


Pattern = Annotated[str | None, AfterValidator(_compiled)]
Patterns = Annotated[
    list[Annotated[str, Field(min_length=1), AfterValidator(_compiled)]],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
]


class Options(BaseModel):
    # Prefect hands `--param corpus=2024` over as a number.
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    main: ClassVar[tuple[str, ...]] = ()
    """Of a flow: the few options that most people need, which its help shows first."""

    @classmethod
    def parse(cls, **values: Any) -> Self:
        """Validate what a user gave, and name the first option that is wrong."""
        try:
            return cls(**values)
        except ValidationError as error:
            problem = error.errors()[0]
            cause = problem["msg"].removeprefix("Value error, ")
            if wanted := _NUMBERS.get(problem["type"]):
                cause = f"give {wanted}, not {problem['input']!r}."
            if problem["type"] == "missing":
                cause = f"{flag(str(problem['loc'][0]))} is required."
            elif problem["loc"]:
                cause = f"{flag(str(problem['loc'][0]))}: {cause[0].lower()}{cause[1:]}"
            raise InputError(cause) from None

    @classmethod
    def within(cls, options: Options) -> Self:
        """This group's part of a larger set of options."""
        shared = cls.model_fields.keys() & type(options).model_fields.keys()
        return cls.parse(**{name: getattr(options, name) for name in shared})

    def replace(self, **values: Any) -> Self:
        return self.model_copy(update=values)

    def changed(self, *names: str) -> list[str]:
        """The flags of those of the named options that differ from their defaults."""
        fields = type(self).model_fields
        return [flag(name) for name in names if getattr(self, name) != fields[name].default]
