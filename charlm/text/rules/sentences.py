"""Sentence ends, found by punctuation.

A rule is a list of replacements. `\\r` marks a candidate, so that taking one back never joins lines
that were apart.
"""

from typing import Annotated

import polars as pl
from pydantic import Field

Rule = list[Annotated[list[str], Field(min_length=2, max_length=2)]]

_SPACED_STOPS, _UNSPACED_STOPS = ".!?…।॥؟۔։።፧။។", "。！？"
STOP = f"[{_SPACED_STOPS}{_UNSPACED_STOPS}]"
CLOSER = r"""["'’‘”“»«)\]」』）]"""
ABBREVIATIONS = (
    "mr|mrs|ms|messrs|dr|prof|st|jr|sr|vs|cf|fig|vol|gen|col|lt|capt|sgt|rev|hon|gov|sen|mt|inc|ltd"
    "|approx|dept|pp|ca|bzw|vgl|ggf|evtl|inkl|nr|hr|mme|mlle|sra"
)
_BEFORE_AN_ORDINAL = "am|im|vom|zum|zur|beim|der|das|den|dem|des"
_GERMAN_MONTHS = "Januar|Februar|März|Mai|Juni|Juli|Oktober|Dezember"
_KEEP = "${1} ${2}"
_GOES_ON_IN_SMALL_LETTERS = [r"(\p{Lu}\p{Ll}[^\r\n]*\.)\r(\p{Ll})", _KEEP]

RULE: Rule = [
    [rf"([{_SPACED_STOPS}]{CLOSER}*)[ \t]+", "${1}\r"],
    [rf"([{_UNSPACED_STOPS}]+[”’」』）)]*)", "${1}\r"],
    # French sets its closing quotation mark apart.
    [r"(?:\r|([.!?…])[\u00a0\u202f])»[ \t]+", "${1} »\r"],
    [r"\r(»(?:\W|$))", " ${1}"],
    [r"\b(\p{Lu}\.)\r(I\.)\r", "${1} ${2} "],
    [r"\b(I\.)\r(\p{Lu}\.)", _KEEP],
    [rf"\b((?i:{ABBREVIATIONS})|[\p{{Lu}}--I]|\p{{L}}\.\p{{L}})\.\r", "${1}. "],
    [r"\b(\p{Ll}\.)\r(\p{L}\.)", _KEEP],
    [rf"(?m)((?:^ *|\b(?i:{_BEFORE_AN_ORDINAL}) )\d{{1,3}}\.)\r", "${1} "],
    [rf"(\d\.)\r((?:{_GERMAN_MONTHS})\b)", _KEEP],
    [rf"({CLOSER}|\.\.|…|\betc\.)\r(\p{{Ll}})", _KEEP],
    # Matches do not overlap, so a sentence with two such stops takes two passes.
    _GOES_ON_IN_SMALL_LETTERS,
    _GOES_ON_IN_SMALL_LETTERS,
]


def one_on_each_line(texts: pl.Series, rule: Rule) -> pl.Series:
    """Put a line break in place of the spaces between sentences. Takes text without `\\r`."""
    text = pl.first()
    for pattern, replacement in rule:
        text = text.str.replace_all(pattern, replacement)
    return texts.to_frame().select(text.str.replace_all("\r", "\n", literal=True)).to_series()
