"""Text as bare words, which no change of case, punctuation or line breaks alters.

In scripts without spaces every character is a word, since a dictionary would cut them otherwise
after a changed comma.
"""

import numpy as np
import polars as pl
import pyarrow as pa

from charlm.arrays.ragged import bytes_of, strings_between
from charlm.text.rules.scripts import WITH_DICTIONARY, WITHOUT_DICTIONARY
from charlm.text.tokenizers import Tokenizer

_UNSPACED = WITH_DICTIONARY + WITHOUT_DICTIONARY
_LETTER = rf"[\p{{L}}\p{{N}}--{_UNSPACED}]"
_APOSTROPHES = "'’‘`´ʼ"
_INSIDE = rf"{_APOSTROPHES}\u00ad\u0640\u200c\u200d\u2060"
"""Apostrophes, the soft hyphen, Arabic's stretching stroke and joiners end no word."""
_SPACED = rf"{_LETTER}(?:[{_INSIDE}]*[{_LETTER}\p{{M}}])*"
_WORD = rf"[\p{{L}}\p{{N}}&&[{_UNSPACED}]][\p{{M}}ﾞﾟ]*|{_SPACED}"
_GAP = r"[^\p{L}\p{N}]*"

BARE = Tokenizer("bare", _WORD, lowers=False, reads_prose=True, segment="document")
"""Its tokens are spelt as in the text, and are compared once `folded`."""


def folded(words: pa.Array) -> pa.Array:
    """Through upper case, so that `ß` meets `SS` and `ı` meets `I`."""
    spelt = pl.Series(words, dtype=pl.String)
    unusual = spelt.str.contains("[^0-9A-Za-z]").arg_true()
    whole = spelt.gather(unusual).str.replace_all(f"[{_INSIDE}]", "").str.normalize("NFKC")
    lower = whole.str.to_uppercase().str.to_lowercase().str.replace_all("i\u0307", "i")
    return spelt.str.to_lowercase().scatter(unusual, lower.str.normalize("NFC")).to_arrow()


def with_respellings(texts: pl.Series) -> tuple[np.ndarray, pl.Series]:
    """The texts, then some again as cleaning scripts leave them; and the place of each in `texts`.

    Scripts close up `well-known`, or make two words of `don't`.
    """
    places, spellings = [np.arange(len(texts))], [texts]
    for marks, gap in ((rf"[\p{{P}}\p{{S}}--{_APOSTROPHES}]", ""), (f"[{_APOSTROPHES}]", " ")):
        places.append(texts.str.contains(f"{_LETTER}{marks}+{_LETTER}").arg_true().to_numpy())
        spellings.append(texts.gather(places[-1]).str.replace_all(marks, gap))
    return np.concatenate(places), pl.concat(spellings)


def as_written(texts: pl.Series, docs: pl.Series, starts: pl.Series, sizes: pl.Series) -> pl.Series:
    """The passages of so many words, from a word of one of the texts on."""
    wanted = docs.unique().sort()
    pieces = texts.gather(wanted).str.extract_all(f"{_GAP}(?:{_WORD})")
    firsts = pieces.list.len().cum_sum() - pieces.list.len()
    data, offsets = bytes_of(pieces.explode().rechunk().to_arrow())
    begins = (firsts.gather(wanted.search_sorted(docs)) + starts).to_numpy()
    passages = pl.Series(strings_between(data, offsets[begins], offsets[begins + sizes.to_numpy()]))
    return passages.str.replace(f"^{_GAP}", "")
