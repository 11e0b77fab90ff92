"""The constraints that steer sampling: a name's beginning, ending and length."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from charlm.errors import InputError
from charlm.names.alphabet import LONGEST_NAME, Alphabet, fold, tidy
from charlm.names.options import DrawOptions


@dataclass(frozen=True)
class Shape:
    prefix: list[int]
    suffix: list[int]
    shortest: int
    longest: int

    @classmethod
    def of(
        cls, options: DrawOptions, alphabet: Alphabet, shortest_known: int, longest_known: int
    ) -> Self:
        # Folded as parts of a word, so that a space at the join and a Greek sigma stay right.
        prefix = _ids(_folded(options.starts_with + "a")[:-1], "--starts-with", alphabet)
        suffix = _ids(_folded("a" + options.ends_with)[1:], "--ends-with", alphabet)
        longest = options.max_length or longest_known
        usual = not options.unfiltered and shortest_known <= longest
        shortest = options.min_length or (shortest_known if usual else 1)
        needs = {"--min-length": shortest, "--starts-with": len(prefix)}
        for option, length in (needs | {"--ends-with": len(suffix)}).items():
            if length > longest:
                raise InputError(
                    f"{option} needs {length} characters, but names end at {longest}. "
                    f"Raise --max-length (the limit is {LONGEST_NAME})."
                )
        return cls(prefix, suffix, shortest, longest)

    def cuts(self) -> np.ndarray:
        """For each length so far, whether the suffix may follow it and end the name."""
        prefix, suffix, lengths = self.prefix, self.suffix, np.arange(self.longest + 1)
        agrees = [prefix[n:] == suffix[: max(0, len(prefix) - n)] for n in range(len(lengths))]
        whole = lengths + len(suffix)
        return (self.shortest <= whole) & (whole <= self.longest) & agrees


def _folded(text: str) -> str:
    return fold(tidy(pl.Series([text]))).item()


def _ids(text: str, option: str, alphabet: Alphabet) -> list[int]:
    for character in text:
        if character not in alphabet.characters:
            raise InputError(
                f"{option}: no name in the model's list has {character!r}. "
                f"Use its characters: {alphabet.characters[:200]!r}"
            )
    return alphabet.encode(pl.Series([text])).ids.tolist()
