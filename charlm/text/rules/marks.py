"""Quotation marks and brackets: whether a text closes all that it opens."""

import re

import polars as pl

_CLOSERS = dict(zip("([{“„«「『（《【", ")]}”“»」』）》】", strict=True))
_MARKS = re.escape("".join([*_CLOSERS, *_CLOSERS.values(), '"']))
_INSIDE = f"[^{_MARKS}]+"
_TIGHTLY = rf"[^\s{_MARKS}](?:[^{_MARKS}]*[^\s{_MARKS}])?"
_PAIRS = "|".join(
    [
        *(re.escape(opener) + _INSIDE + re.escape(closer) for opener, closer in _CLOSERS.items()),
        r"\(\)|\[\]|\{\}",
        # These also come the other way round, so only their spacing tells that they open.
        *(rf"\B{opener}{_TIGHTLY}{closer}\B" for opener, closer in ('""', "»«", "””", "„”")),
    ]
)
_SINGLE_PAIRS = r"``.+?''|[‘‚].+?[’‘']|\B'\S[^']*'\B|\b_[^_]+_\b|\B\*[^*]+\*\B|`[^`]+`"
_INSIDE_A_WORD = r"[\p{L}\p{N}]['’_][\p{L}\p{N}]"
_SINGLE_MARKS = "'‘’‚_*`"
_CLOSES_UNOPENED = r'^[^"]*[,.!?;] "\p{Ll}'
"""`Well," said she, "no` has two marks, but they are no pair."""
_DEEPEST = 3


def are_balanced(texts: pl.Series) -> pl.Series:
    rows = texts.str.contains(f"[{_MARKS}{_SINGLE_MARKS}]").arg_true()
    marked = texts.gather(rows)
    is_balanced = ~(
        _without_pairs(marked).str.contains(f"[{_MARKS}]")
        | _without_single_pairs(marked).str.contains(f"[{_SINGLE_MARKS}]")
        | marked.str.contains(_CLOSES_UNOPENED)
    )
    return pl.repeat(True, len(texts), eager=True).scatter(rows, is_balanced)


def missing_closers(texts: pl.Series) -> pl.Series:
    """What would close the marks that each text leaves open, the innermost first."""
    closers = _CLOSERS | {'"': '"', "‘": "’"}
    unpaired = _without_single_pairs(_without_pairs(texts))
    openers = unpaired.str.replace_all(f"[^{re.escape(''.join(closers))}]", "")
    return openers.str.reverse().str.replace_many(closers)


def _without_pairs(texts: pl.Series) -> pl.Series:
    for _ in range(_DEEPEST):
        texts = texts.str.replace_all(_PAIRS, "…")
    return texts


def _without_single_pairs(texts: pl.Series) -> pl.Series:
    """And without apostrophes."""
    texts = texts.str.replace_all(_INSIDE_A_WORD, "aa").str.replace_all(_SINGLE_PAIRS, "…")
    return texts.str.replace_all(r"s['’]\B", "s")
