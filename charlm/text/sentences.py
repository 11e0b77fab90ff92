"""Sentence ends, found by punctuation."""

import polars as pl

_CLOSERS = r"""["'’”»)\]」』）]"""
_ABBREVIATIONS = "mr|mrs|ms|dr|prof|st|jr|sr|vs|cf|fig|vol|gen|col|lt|rev|hon|gov|sen|mt|inc|ltd"


def one_on_each_line(texts: pl.Series) -> pl.Series:
    """Put a line break in place of the spaces between sentences. Takes text without `\\r`."""
    # `\r` marks a candidate, so that taking one back never joins lines that were apart.
    return (
        texts.str.replace_all(rf"([.!?…।؟]{_CLOSERS}*)[ \t]+", "${1}\r")
        .str.replace_all(rf"([。！？]+{_CLOSERS}*)", "${1}\r")
        .str.replace_all(rf"\b((?i:{_ABBREVIATIONS})|\p{{Lu}}|\p{{L}}\.\p{{L}})\.\r", "${1}. ")
        .str.replace_all(rf"({_CLOSERS}|\.\.|…|\betc\.)\r(\p{{Ll}})", "${1} ${2}")
        .str.replace_all("\r", "\n", literal=True)
    )
