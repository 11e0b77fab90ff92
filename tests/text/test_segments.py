from dataclasses import replace

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from charlm.text.joining import continue_texts
from charlm.text.options import TokenOptions
from charlm.text.segments import tokenize
from charlm.text.tokenizers import TOKENIZERS, Tokenizer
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


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("किताब café", ["किताब", "café"]),
        ("किताब cafe\u0301", ["किताब", "café"]),
        ("Don’t say 'no', Ann!", ["don't", "say", "'", "no", "'", ",", "ann", "!"]),
        ("東京タワーへgo", ["東", "京", "タ", "ワ", "ー", "へ", "go"]),
    ],
)
def test_words(text, tokens):
    assert segments([text]) == [tokens]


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


def test_a_token_may_reach_past_a_space_if_the_tokenizer_says_so():
    rule = Tokenizer("towns", r"new york|\w+", by_chunk=False)
    found, _ = tokenize(pl.Series(["In New York\nnew\nyork"]), rule)
    assert found.token_lists().to_pylist() == [["in", "new york"], ["new"], ["york"]]


def test_text_cannot_make_a_boundary():
    texts = pl.Series(["plain", "tag <s> old </s> <unk>"])
    found, markers = tokenize(texts, TokenOptions(tokenizer="whitespace").as_tokenizer())
    assert found.token_lists().to_pylist() == [["plain"], ["tag", "old", "<unk>"]]
    assert markers.tolist() == [0, 2]


def test_segments_know_their_documents():
    found, _ = tokenize(pl.Series(["a\nb\n", "", None, "\n\nc"]), TokenOptions().as_tokenizer())
    assert found.docs.tolist() == [0, 0, 3]


def test_sentences():
    text = 'Dr. J. Owl paid 3.50 e.g. today. "Why?" she asked. No idea!\n雨だ。寒い。'
    assert [" ".join(s) for s in segments([text], tokenizer="whitespace", segment="sentence")] == [
        "Dr. J. Owl paid 3.50 e.g. today.",
        '"Why?" she asked.',
        "No idea!",
        "雨だ。",
        "寒い。",
    ]


@pytest.mark.parametrize(
    ("prompt", "tokens", "text"),
    [
        ("", 'she said , " well - made " ( $ 5 ) .', 'she said, "well-made" ($5).'),
        ("The  Owl", ", at dusk", "The  Owl, at dusk"),
        ("The Owl ", "hunts", "The Owl hunts"),
        ("Owls (", "mostly )", "Owls (mostly)"),
        ("Owls", "", "Owls"),
        ("東京", "は 晴 れ 。", "東京は晴れ。"),
    ],
)
def test_tokens_are_spaced_as_people_write(prompt, tokens, text):
    lists = pl.Series([tokens.split()], dtype=pl.List(pl.String))
    assert continue_texts(pl.Series([prompt]), lists, TokenOptions().as_tokenizer()).to_list() == [
        text
    ]
