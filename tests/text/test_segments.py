from dataclasses import replace

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from charlm.text.options import TokenOptions
from charlm.text.segments import tokenize
from charlm.text.tokenizers import TOKENIZERS
from tests.oracle import segments_of

PARTS = [*"abZ9_é'’.,-€ \t\n\0\u00a0\u0301ΣßİЖ日本のคำ😀", "  ", "<s>", "</s>", "<unk>", "किताब"]
documents = st.lists(
    st.none() | st.lists(st.sampled_from(PARTS), max_size=25).map("".join), max_size=6
)


def segments(texts, **options):
    found, _ = tokenize(pl.Series(texts, dtype=pl.String), TokenOptions(**options).as_tokenizer())
    return found.token_lists().to_pylist()


@pytest.mark.parametrize("tokenizer", ["words", "ascii", "whitespace", "chars"])
@given(documents, st.sampled_from(["line", "document"]), st.booleans())
def test_tokens_equal_the_plain_rules(tokenizer, texts, segment, keep_case):
    options = {"tokenizer": tokenizer, "segment": segment, "keep_case": keep_case}
    assert segments(texts, **options) == segments_of(texts, **options)


@pytest.mark.parametrize("name", TOKENIZERS)
@given(documents)
def test_working_by_chunks_changes_no_token(name, texts):
    series = pl.Series(texts, dtype=pl.String)
    quick, plain = (
        tokenize(series, replace(TOKENIZERS[name], by_chunk=by_chunk))[0]
        for by_chunk in (True, False)
    )
    assert quick.token_lists().to_pylist() == plain.token_lists().to_pylist()
    assert quick.docs.tolist() == plain.docs.tolist()


def test_text_cannot_make_a_boundary():
    texts = pl.Series(["plain", "tag <s> old </s> <unk>"])
    found, markers = tokenize(texts, TokenOptions(tokenizer="whitespace").as_tokenizer())
    assert found.token_lists().to_pylist() == [["plain"], ["tag", "old", "<unk>"]]
    assert markers.tolist() == [0, 2]


def test_segments_know_their_documents():
    found, _ = tokenize(pl.Series(["a\nb\n", "", None, "\n\nc"]), TokenOptions().as_tokenizer())
    assert found.docs.tolist() == [0, 0, 3]
