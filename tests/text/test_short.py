from dataclasses import replace
from itertools import product

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from charlm.store.finding import find_run
from charlm.text.options import TokenOptions
from charlm.text.segments import tokenize
from charlm.text.short import ShortTexts
from charlm.tokens.stored import tokenizer_of
from tests.support import FIXTURES

PARTS = [*"aZ9_éÉßſİıŉςΣάЖё'’\".!?,;:()-… \t\n\u0301日本😀", " ", "Mr", "www", "<s>", "<unk>", "ĳ"]
texts = st.lists(st.lists(st.sampled_from(PARTS), max_size=14).map("".join), max_size=4)
TOKENIZERS = [
    *(TokenOptions(tokenizer=name) for name in ("words", "ascii", "whitespace", "chars")),
    TokenOptions(keep_case=True, no_punctuation=True),
    TokenOptions(token_pattern=r"\w\w|\w \w"),
]


def assert_same_segments(short, texts):
    found = short.tokenize(texts)
    expected, _ = tokenize(pl.Series(texts, dtype=pl.String), short.tokenizer)
    assert found.token_lists().to_pylist() == expected.token_lists().to_pylist()
    assert found.docs.tolist() == expected.docs.tolist()


@pytest.mark.parametrize("segment", ["line", "sentence", "document"])
@pytest.mark.parametrize("options", TOKENIZERS)
@settings(max_examples=30)
@given(texts)
def test_short_texts_are_cut_as_a_corpus_is(options, segment, texts):
    assert_same_segments(ShortTexts(options.replace(segment=segment).as_tokenizer()), texts)


@given(texts)
def test_so_they_are_under_the_rules_of_format_1(texts):
    tokenizer = tokenizer_of(find_run("model", "owls", FIXTURES / "format-1"))
    assert_same_segments(ShortTexts(replace(tokenizer, segment="sentence")), texts)


@pytest.mark.parametrize("options", TOKENIZERS)
def test_every_letter_is_cut_alike_wherever_it_stands(options):
    letters = filter(str.isalnum, map(chr, range(0x530)))
    words = [f"{letter} {letter}a a{letter} 1{letter}{letter}" for letter in letters]
    assert_same_segments(ShortTexts(options.as_tokenizer()), words)


@pytest.mark.parametrize("options", TOKENIZERS)
def test_every_kind_of_word_is_cut_alike_between_any_marks(options):
    marks = ["".join(pair) for pair in product(["", *"\"'“‘«([”’»)],.;:!?"], repeat=2)]
    words = ["www", "http", "I", "Ab", "7", "1a", "Жук", "ός"]
    chunks = [
        f"{own}{word} {word}{own} {own[:1]}{word}{own[1:]}" for own in marks for word in words
    ]
    assert_same_segments(ShortTexts(options.as_tokenizer()), chunks)


def test_forgetting_changes_nothing(monkeypatch):
    monkeypatch.setattr("charlm.text.short.MOST_REMEMBERED", 2)
    short = ShortTexts(TokenOptions().as_tokenizer())
    for _ in range(3):
        assert short.split(["Owls, owls; (owls)"]) == [["owls", ",", "owls", ";", "(", "owls", ")"]]
