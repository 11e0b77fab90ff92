"""The options of counting."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from charlm.ngram.ids import HIGHEST_ORDER
from charlm.options import Options, option
from charlm.phrases.grouping.dates import PERIODS

Order = Annotated[int, Field(ge=1, le=HIGHEST_ORDER, description="Tokens in the longest n-gram")]
MinCount = Annotated[int, Field(ge=1, le=2**62, description="Leave out rarer n-grams")]
MinDocuments = Annotated[
    int, Field(ge=1, le=2**62, description="Leave out those in fewer documents")
]
BY_HELP = f"Group by a column, source, folder, or a date column with :{', :'.join(PERIODS)}"


class PhraseOptions(Options):
    """Phrases"""

    stopwords: str | None = option(
        None,
        "Leave out of the tables what begins or ends with one; the summary does so unasked",
        title="auto|none|LANGUAGE|FILE",
        min_length=1,
    )

    @property
    def sifts(self) -> bool:
        return self.stopwords not in (None, "none")


class GroupOptions(Options):
    """Groups"""

    by: str | None = option(None, BY_HELP, title="COLUMN", min_length=1)
    date_format: str | None = option(
        None, "How the dates of --by are written, such as %d/%m/%Y", title="PATTERN"
    )

    @model_validator(mode="after")
    def _has_dates(self) -> Self:
        if self.date_format and (self.by or "").rpartition(":")[2] not in PERIODS:
            raise ValueError("--date-format needs a period, as in --by date:month.")
        return self


class CountOptions(GroupOptions, PhraseOptions):
    """Counting"""

    order: Order = 5
    min_count: MinCount = 1
    document_frequency: bool = option(False, "Also count the documents that hold each n-gram")
