"""Tokens -> text, spaced as people write."""

import polars as pl

# Scripts written without spaces, and the length mark that both Japanese syllabaries share.
UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}ーｰ\p{Bopomofo}\p{Yi}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
    r"\p{Tibetan}\p{Tai_Le}\p{New_Tai_Lue}\p{Tai_Tham}\p{Tai_Viet}\p{Javanese}\p{Balinese}"
)
_NO_SPACE_BEFORE = ".,;:!?%)]}”’»…-/—、。，！？：；）」』।؟،"
_NO_SPACE_AFTER = "([{“‘«¿¡$£#-/—、。，！？：；（「『"
_TIGHTENED = (
    {f" {mark}": mark for mark in _NO_SPACE_BEFORE},
    {f"{mark} ": mark for mark in _NO_SPACE_AFTER},
)
# Quotation marks that come in pairs, and the spaces between characters of unspaced scripts.
_PAIRS = ((r'" ([^"]*?) "', '"${1}"'), (r"` ` ?", "``"), (r" ?' '", "''"))
_BETWEEN_UNSPACED = rf"([{UNSPACED}]\p{{M}}*) ([{UNSPACED}])"


def continue_texts(prompts: pl.Series, tokens: pl.Series, close_up_scripts: bool) -> pl.Series:
    """Each prompt as it was typed, followed by its list of tokens."""
    # The prompt's last character decides the spacing after it.
    last = prompts.str.tail(1)
    texts = (last.str.strip_chars() + " " + tokens.list.join(" ")).str.strip_chars(" ")
    for replacements in _TIGHTENED:
        texts = texts.str.replace_many(replacements)
    for pattern, replacement in _PAIRS:
        texts = texts.str.replace_all(pattern, replacement)
    if close_up_scripts:
        # Matches do not overlap, so one pass closes only every other gap.
        texts = texts.str.replace_all(_BETWEEN_UNSPACED, "${1}${2}")
        texts = texts.str.replace_all(_BETWEEN_UNSPACED, "${1}${2}")
    return prompts.str.head(-1) + last.str.replace(r"\S", "") + texts
