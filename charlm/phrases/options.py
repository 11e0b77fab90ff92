"""The options of counting."""

from typing import Annotated

from pydantic import Field

from charlm.ngram.ids import HIGHEST_ORDER
from charlm.options import Options, option

Order = Annotated[int, Field(ge=1, le=HIGHEST_ORDER, description="Tokens in the longest n-gram")]
MinCount = Annotated[int, Field(ge=1, le=2**62, description="Leave out rarer n-grams")]
By = Annotated[
    str | None,
    Field(
        min_length=1,
        description="Group by a column, source, folder, or a date column with :year, :month, :day",
    ),
]


class CountOptions(Options):
    """Counting"""

    order: Order = 5
    min_count: MinCount = 1
    document_frequency: bool = option(False, "Also count the documents that hold each n-gram")
    by: By = None
