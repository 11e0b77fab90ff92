"""The four tokenizers. None looks across a space, so each can be applied to a word at a time."""

import polars as pl

from charlm.text.options import TokenOptions

MARKERS = ("<s>", "</s>")

# Scripts written without spaces, and the length mark that both Japanese syllabaries share.
UNSPACED = (
    r"\p{Han}\p{Hiragana}\p{Katakana}ーｰ\p{Bopomofo}\p{Yi}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
    r"\p{Tibetan}\p{Tai_Le}\p{New_Tai_Lue}\p{Tai_Tham}\p{Tai_Viet}\p{Javanese}\p{Balinese}"
)
_RUN = rf"[\p{{L}}\p{{M}}\p{{N}}--{UNSPACED}]+"
_FEW = 8
_PATTERNS = {
    "words": rf"{_RUN}(?:'{_RUN})*|[\p{{P}}\p{{S}}{UNSPACED}]\p{{M}}*",
    "ascii": r"\b[a-zA-Z0-9]+\b|[.]",
    "whitespace": r"[^ \t\n\v\f\r\x00]+",
    "chars": r"[^\n]",
}


def split(texts: pl.Series, options: TokenOptions) -> pl.Series:
    """The list of tokens in each text."""
    return _apply(texts, options, _PATTERNS[options.tokenizer])


def normalised(texts: pl.Series, options: TokenOptions) -> pl.Series:
    """Text spelt as the tokenizer spells its tokens."""
    return _apply(texts, options, None)


def _apply(texts: pl.Series, options: TokenOptions, pattern: str | None) -> pl.Series:
    """As one query, because for a prompt the price of each is all that counts."""
    text = pl.first()
    if options.tokenizer in ("words", "chars"):
        texts, text = (
            (_composed(texts), text) if len(texts) > _FEW else (texts, text.str.normalize("NFC"))
        )
    if options.tokenizer != "whitespace" and not options.keep_case:
        text = text.str.to_lowercase()
    if options.tokenizer == "words":
        text = text.str.replace_all("’", "'", literal=True)
    if options.tokenizer == "chars" and options.segment == "document":
        text = text.str.replace_all("\n", " ", literal=True)
    return texts.to_frame().select(text.str.extract_all(pattern) if pattern else text).to_series()


def wordlike(tokens: pl.Series) -> pl.Series:
    """Which tokens are worth showing to a reader: those with a letter or a digit."""
    return tokens.str.contains(r"[\p{L}\p{N}]")


def _composed(texts: pl.Series) -> pl.Series:
    """NFC. It is slow, so it is kept from Latin-1 and Cyrillic letters, which it never changes."""
    rows = texts.str.contains(r"[^\x00-\u02ff\u0400-\u0482]").arg_true()
    if rows.is_empty():
        return texts
    return texts.clone().scatter(rows, texts.gather(rows).str.normalize("NFC"))
