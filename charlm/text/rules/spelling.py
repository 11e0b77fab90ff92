"""One spelling for text that only looks different to a program."""

import unicodedata

import polars as pl

# NFC never changes these, and `words` ignores none: printable Latin and Cyrillic, and the common
# punctuation, kana, ideographs and Hangul. Leaving them alone saves most of the time.
_UNUSUAL = (
    r"[^\t\n -\u00ac\u00ae-\u0131\u0134-\u017e\u0180-\u02ff\u0400-\u0482\u2012-\u2027"
    r"\u3000-\u3029\u3041-\u3096\u30a1-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff0f\uff1a-\uff20]"
)
_FEW = 8


def is_plain(texts: pl.Series) -> bool:
    """A shortcut for prompts, where each call to Polars is a good part of the time."""
    return len(texts) <= _FEW and all(t.isascii() and t.isprintable() for t in texts.to_list())


def composed(texts: pl.Series, ignored: str, variants: str) -> pl.Series:
    """NFC, without what matches `ignored`, and with NFKC for what matches `variants`."""
    if is_plain(texts):
        return texts
    rows = texts.str.contains(_UNUSUAL).arg_true()
    if rows.is_empty():
        return texts
    unusual = texts.gather(rows)
    if ignored:
        unusual = unusual.str.replace_all(ignored, "")
    if variants and (found := unusual.str.extract_all(variants).explode().drop_nulls()).len():
        plain = {variant: unicodedata.normalize("NFKC", variant) for variant in found.unique()}
        unusual = unusual.str.replace_many(plain)
    return texts.clone().scatter(rows, unusual.str.normalize("NFC"))
