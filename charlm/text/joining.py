"""Tokens -> text, spaced as people write."""

import polars as pl

from charlm.text.rules.scripts import WITH_DICTIONARY, WITHOUT_DICTIONARY

_NO_SPACE_BEFORE = ".,;:!?%)]}”’»…-/—、。，！？：；）」』।؟،"
_NO_SPACE_AFTER = "([{“‘«¿¡$£#-/—、。，！？：；（「『"
_BEFORE = {f" {mark}": mark for mark in _NO_SPACE_BEFORE}
_AFTER = {f"{mark} ": mark for mark in _NO_SPACE_AFTER}
_QUOTATION_MARKS = ((r'" ([^"]*?) "', '"${1}"'), (r"` ?` ?", "``"), (r" ?' ?'", "''"))
_UNSPACED = rf"[{WITH_DICTIONARY}{WITHOUT_DICTIONARY}\p{{Tibetan}}]"
_TIBETAN_LETTER = r"[\p{Tibetan}&&[\p{L}\p{M}]]"


def continue_texts(prompts: pl.Series, tokens: pl.Series) -> pl.Series:
    """Each prompt's last character, which decides the spacing after it, and then its tokens."""
    last = prompts.str.tail(1).str.strip_chars()
    texts = (last + " " + tokens.list.join(" ")).str.strip_chars(" ").str.replace_many(_BEFORE)
    # An address that ends in a slash gets a second space, so that one is left.
    texts = texts.str.replace_all(r"(://\S*/) ", "${1}  ").str.replace_many(_AFTER)
    for pattern, replacement in _QUOTATION_MARKS:
        texts = texts.str.replace_all(pattern, replacement)
    return texts


def close_up_scripts(texts: pl.Series, lacks_tshegs: bool) -> pl.Series:
    """No spaces in the scripts that have none. Tibetan has a tsheg between its syllables."""
    gaps = [(rf"({_TIBETAN_LETTER}) ({_TIBETAN_LETTER})", "${1}་${2}")] if lacks_tshegs else []
    if not texts.str.contains(_UNSPACED).any():
        return texts
    for gap, closed in [*gaps, (rf"({_UNSPACED}\p{{M}}*) ({_UNSPACED})", "${1}${2}")]:
        # Matches do not overlap, so one pass closes only every other gap.
        texts = texts.str.replace_all(gap, closed).str.replace_all(gap, closed)
    return texts


def after_prompts(prompts: pl.Series, continued: pl.Series) -> pl.Series:
    return prompts.str.replace(r"\S\z", "") + continued
