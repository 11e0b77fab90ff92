"""A model keeps the rules that it was made with."""

import pytest

import charlm
from charlm.errors import InputError
from charlm.text.tokenizers import TOKENIZERS, Tokenizer
from tests.support import FIXTURES, write_lines


def test_a_later_tokenizer_of_the_same_name_changes_no_score(train, build, tmp_path, monkeypatch):
    run, _ = train(["Owls don’t hunt."], tokenizer="words")
    paths, texts = [run.path, FIXTURES / "format-1/model/owls"], ["OWLS don’t hunt."]
    before = [charlm.load_model(path).score(texts).rows() for path in paths]
    monkeypatch.setitem(TOKENIZERS, "words", Tokenizer("words", "."))
    assert [charlm.load_model(path).score(texts).rows() for path in paths] == before
    scores = build("score_text", model="train", corpus=write_lines(tmp_path / "t.txt", texts))
    assert scores.read("scores").select("tokens", "oov").rows() == [(5, 0)]


@pytest.mark.parametrize(
    ("segment", "context", "same_as"),
    [
        ("line", "b\na", "a"),
        ("line", "b\r\na\n", "a"),
        ("sentence", "B b! A", "a"),
        ("document", "b\na", "b a"),
    ],
)
def test_a_context_is_its_last_segment(train, segment, context, same_as):
    _, model = train(["a c", "b a d", "b b ! a e"], tokenizer="words", segment=segment)
    assert model.next_tokens("b a") != model.next_tokens("a")
    assert model.next_tokens(context) == model.next_tokens(same_as)


def test_a_probability_is_of_one_token(train):
    _, model = train(["a b"], tokenizer="words")
    for word in ("a b", "a!", ""):
        with pytest.raises(InputError, match="tokens, not one"):
            model.probability(word)


def test_a_character_model_writes_its_spaces(train):
    _, model = train(["ab cd"], tokenizer="chars")
    assert model.generate("A", 1, temperature=0).select("tokens", "text").rows() == [
        (list("b cd"), "Ab cd")
    ]
