"""The rule of `words`, as regular expressions. Of two alternatives that match, the first wins."""

from charlm.text.rules.scripts import WITH_DICTIONARY, WITHOUT_DICTIONARY

_LETTER = rf"[\p{{L}}\p{{M}}\p{{N}}--{WITH_DICTIONARY}{WITHOUT_DICTIONARY}]"
_INITIALS = r"\p{LC}{1,2}(?:\.\p{LC})+\.(?-u:\B)"
_NUMBER = r"\d+(?:[.,:٫٬]\d+)+"
# Sinhala and Malayalam spell with a joiner after a mark, and Hebrew with a geresh after a letter.
_PART = rf"(?:{_INITIALS}|(?:{_NUMBER}|\p{{M}}\u200d|[א-ת]\"[א-ת]|{_LETTER}׳?)+)"
_INSIDE_A_WORD = r"(?:[-'.&@·״՛՜՞]|[\u200c\u200d]+|_+|\+[0-9A-Za-z._-]+@)"
_WORD = rf"[#@]?{_PART}(?:{_INSIDE_A_WORD}{_PART})*"

_URL_END = rf"(?:{_LETTER}|[-_/=]|\([^\s()]*\))"
_URL = rf"(?:[A-Za-z][A-Za-z0-9]*://|www\.)(?:[.,:;!?'~#@$&*+%]*{_URL_END})+"

_UNSPACED_NUMBER = rf"[\d&&[{WITH_DICTIONARY}]]+"
_UNSPACED_LETTER = rf"[\p{{L}}\p{{M}}\p{{Nl}}&&[{WITH_DICTIONARY}]]"
_UNSPACED_RUN = rf"(?:{_UNSPACED_LETTER}\p{{M}}*)+"

_REPEATED_MARK = r"\.{2,}|[!?]{2,}|[！？]{2,}|-{2,}|—{2,}|…{2,}|={2,}|\*{2,}|_{2,}|~{2,}|``|''"
_FLAG = r"\p{Regional_Indicator}{2}"
# Tibetan's tsheg and Ethiopic's word space do the work of a space.
_SIGN = rf"[\p{{P}}\p{{S}}\p{{Extended_Pictographic}}\p{{N}}{WITHOUT_DICTIONARY}--་༌፡]"
_ON_A_SIGN = r"[\p{M}\p{Emoji_Modifier}\U000E0020-\U000E007F]|\u200d\p{Extended_Pictographic}"

PATTERN = "|".join(
    [
        _URL,
        _WORD,
        _UNSPACED_RUN,
        _UNSPACED_NUMBER,
        _REPEATED_MARK,
        _FLAG,
        rf"{_SIGN}(?:{_ON_A_SIGN})*",
    ]
)

DICTIONARY_RUN = rf"^{_UNSPACED_LETTER}."
"""Finds the matches of `PATTERN` that ICU is to cut into words."""

IGNORED = (
    r"\x1b\[[0-9;:?]*[A-Za-z]|\x1b\(B|\S\x08"
    r"|[\u00ad\u034f\u061c\u0640\u180e\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]"
)
"""A terminal's codes, soft hyphens, Arabic's stretching stroke, and marks of direction."""

VARIANTS = (
    r"[ĳĲſ\u2011\u2f00-\u2fd5\ufb00-\ufdfb\ufe70-\ufefc０-９Ａ-Ｚａ-ｚ\uff66-\uffdc"
    r"\U0001D400-\U0001D7FF]"
)
"""Ligatures, and letters of another width or style, which are spelt as NFKC spells them.

NFKC on everything would also make `102` of `10²`, and `owltm` of `owl™`.
"""

REPLACEMENTS = {"’": "'", "\u2010": "-", "\u200c\u200c": "\u200c", "i\u0307": "i"}
"""The last is what lower-casing makes of `İ`."""
