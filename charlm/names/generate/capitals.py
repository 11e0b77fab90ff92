"""Capitalising generated names the way their list does."""

import polars as pl

from charlm.names.alphabet import fold, plain_apostrophes

# A word with whatever leads up to it: `Neustadt`, ` am`, `-Baden`, `'s`.
_PIECE = r"[^\p{L}\p{M}]*[\p{L}\p{M}]+|[^\p{L}\p{M}]+"
_LEAD = r"^[^\p{L}\p{M}]*"
# Scottish and Irish names capitalise again inside a word, so these end a piece.
_INNER = r"\b((?i)mc)(\p{L})"
_MARK = "\0"


class Capitals:
    """A word that the list has is spelled as there. Any other is written like most of the list's
    words after the same sign: with a capital after a space, say, but none after an apostrophe.
    """

    def __init__(self, names: pl.Series) -> None:
        pieces = _pieces(plain_apostrophes(names)).explode().alias("piece")
        seen = pl.DataFrame([pieces, fold(pieces).alias("folded")])
        self.words = _commonest(seen, "folded", "piece")
        letters = names.str.join("").item()
        # Turkish capitalises i as İ. One İzmir among Indian cities does not make a list Turkish.
        self.dotted = letters.count("İ") > 0 and letters.count("İ") >= letters.count("I") / 2
        styles = self._styles(self.words["folded"]).with_columns(piece=self.words["piece"])
        fitting = styles.unpivot(index=["sign", "piece"], variable_name="style")
        fitting = fitting.filter(pl.col("value") == pl.col("piece"))
        self.styles = _commonest(fitting, "sign", "style")
        self.usual = _commonest(fitting.with_columns(sign=0), "sign", "style")["style"].first()

    def apply(self, folded: pl.Series) -> pl.Series:
        rows = pl.DataFrame({"folded": _pieces(folded)}).with_row_index().explode("folded")
        style = pl.col("style").fill_null(pl.lit(self.usual, pl.String))
        styled = pl.coalesce(
            "piece", *(pl.when(style == name).then(name) for name in ("title", "upper")), "lower"
        )
        return (
            rows.hstack(self._styles(rows["folded"]))
            .join(self.words, on="folded", how="left", maintain_order="left")
            .join(self.styles, on="sign", how="left", maintain_order="left")
            .select("index", name=styled.str.replace_all(_MARK, "", literal=True))
            .group_by("index", maintain_order=True)
            .agg(pl.col("name").str.join(""))["name"]
        )

    def _styles(self, folded: pl.Series) -> pl.DataFrame:
        """Each piece's leading `sign`, and the piece in `title`, `upper` and `lower` case."""
        lead = folded.str.extract(_LEAD, 0)
        word = folded.str.slice(lead.str.len_chars())
        return pl.DataFrame(
            {
                "sign": lead.str.tail(1),
                "title": lead + self._upper(word.str.head(1)) + word.str.slice(1),
                "upper": self._upper(folded),
                "lower": folded,
            }
        )

    def _upper(self, folded: pl.Series) -> pl.Series:
        """Capitals, where they keep the name what it is: `ß` must not turn into `SS`."""
        dotted = folded.str.replace_all("i", "İ", literal=True) if self.dotted else folded
        shielded = dotted.str.replace_all("ß", "\1", literal=True)
        upper = shielded.str.to_uppercase().str.replace_all("\1", "ß", literal=True)
        return upper.zip_with(upper.str.len_chars() == folded.str.len_chars(), folded)


def _pieces(names: pl.Series) -> pl.Series:
    return names.str.replace_all(_INNER, f"${{1}}{_MARK}${{2}}").str.extract_all(_PIECE)


def _commonest(rows: pl.DataFrame, key: str, value: str) -> pl.DataFrame:
    """For each key, its most frequent value; of equals, the first."""
    counted = rows.group_by(key, value, maintain_order=True).len()
    ranked = counted.sort("len", descending=True, maintain_order=True)
    return ranked.unique(key, keep="first", maintain_order=True).drop("len")
