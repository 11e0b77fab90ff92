"""What people type into a list besides its names: comments, and a heading."""

import polars as pl

from charlm.sources import ReadOptions
from charlm.sources.filenames import format_of

_TYPED = (None, "text", "markdown", "csv", "tsv", "xlsx")
_COMMENT = r"^\s*#+(\s|$)"
_HEADING = (
    r"(?i)^\s*(\w+[_-]names?|names?[_-]\w+|(first|last|given|family|full|sur|fore|nick|middle|baby"
    r"|user|character|city|town|place|village|country|street|company|brand|product|species|common"
    r"|pok[eé]mon|vor|nach|orts)? ?name[ns]?):?\s*$"
)
_HEADING_IF_FIRST = r"(?i)^\s*(city|cities|towns?|places?|country|nom|nombre):?\s*$"
_MOST_TITLE_ROWS = 4


def without_notes(rows: pl.DataFrame, options: ReadOptions) -> tuple[pl.DataFrame, int]:
    """The other rows, and how many notes there were."""
    if options.format == "text":
        return rows, 0
    typed = [name for name in rows["source"].unique() if format_of(name) in _TYPED]
    text, row = pl.col("text").fill_null(""), pl.col("row")
    is_comment = text.str.contains(_COMMENT)
    place = (~is_comment).cum_sum()
    is_heading = (text.str.contains(_HEADING) & (place <= _MOST_TITLE_ROWS)) | (
        text.str.contains(_HEADING_IF_FIRST) & (place == 1)
    )
    # Where the reader took row 1 for the header, a name is a name whatever it says.
    is_above = (row <= row.filter(is_heading).min()).fill_null(False) & (row.min() != 2)
    is_note = is_comment | is_above.over("source")
    kept = rows.filter(~(is_note & pl.col("source").is_in(typed)))
    return kept, rows.height - kept.height
