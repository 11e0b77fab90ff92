import polars as pl
import pytest

from charlm.text.options import TokenOptions
from charlm.text.segments import tokenize


@pytest.fixture(scope="session")
def segments():
    def run(*texts, **options):
        found, _ = tokenize(pl.Series(texts), TokenOptions.parse(**options).as_tokenizer())
        return found.token_lists().to_pylist()

    return run
