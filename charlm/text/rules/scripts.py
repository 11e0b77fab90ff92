"""The scripts that are written without spaces, as the insides of a regular expression's class."""

WITH_DICTIONARY = r"\p{Han}\p{Hiragana}\p{Katakana}ーｰ\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
"""ICU knows their words. `ー` is the length mark that both Japanese syllabaries share."""

WITHOUT_DICTIONARY = (
    r"\p{Bopomofo}\p{Yi}\p{Tai_Le}\p{New_Tai_Lue}\p{Tai_Tham}\p{Tai_Viet}\p{Javanese}\p{Balinese}"
)
