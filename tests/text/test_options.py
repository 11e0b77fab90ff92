import re
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import charlm
from charlm.errors import InputError
from charlm.store.finding import find_run
from charlm.tokens.stored import tokenizer_of
from tests.support import FIXTURES, write_lines
from tests.text.test_segments import PARTS


@pytest.mark.parametrize("pattern", [r"[a-z]+", r"[^,]+", r"a*", r"^\w+|\w+$", r"(a)(b)?"])
@given(st.text("abB ,\n", max_size=20))
def test_a_patterns_matches_are_the_tokens(segments, pattern, text):
    lines = text.lower().split("\n")
    matches = [[match[0] for match in re.finditer(pattern, line) if match[0]] for line in lines]
    assert segments(text, token_pattern=pattern) == list(filter(None, matches))


def test_a_pattern_cannot_make_a_boundary(segments):
    assert segments("a </s> <s> b", token_pattern=r"\S+") == [["a", "b"]]


def test_tokens_with_spaces_go_through_arpa(build, tmp_path):
    lines = ["new york,old\tyork,york", "york,new york"]
    corpus = write_lines(tmp_path / "towns.txt", lines)
    model = build("ngram_model", corpus=corpus, token_pattern="[^,]+", order=2, arpa=True)
    again = build("ngram_model", from_arpa=model.path / "model.arpa", token_pattern="[^,]+")
    ours, imported = (charlm.load_model(run.path) for run in (model, again))
    assert imported.vocabulary == ours.vocabulary and "new york" in ours.vocabulary
    expected = pytest.approx(ours.score(lines)["log10_prob"].to_list(), abs=1e-5)
    assert imported.score(lines)["log10_prob"].to_list() == expected


@pytest.fixture(scope="module")
def format_1():
    return tokenizer_of(find_run("tokens", "owls", FIXTURES / "format-1"))


@given(st.lists(st.sampled_from([*PARTS, "\u00ad", "ﬁ", "བོ", "་", "\u200c"])).map("".join))
def test_the_changelogs_pattern_gives_the_former_tokens(segments, format_1, text):
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text("utf-8")
    pattern = re.search(r'--token-pattern "(.*)"', changelog)[1]
    for name, value in reversed(re.findall(r"""^ +(\w+)=['"](.*)['"]$""", changelog, re.M)):
        pattern = pattern.replace(f"${{{name}}}", value)
    former = format_1.split(pl.Series(text.split("\n"))).to_list()
    assert segments(text, token_pattern=pattern) == list(filter(None, former))


@pytest.mark.parametrize(
    ("tokenizer", "tokens"),
    [
        ("words", ["it's", "3.50", "北京"]),
        ("whitespace", ["It's", "€3.50,", "北京。"]),
        ("chars", [*"its 350  北京 "]),
    ],
)
def test_without_punctuation(segments, tokenizer, tokens):
    assert segments("It's €3.50, - 北京。 👍", "?!", tokenizer=tokenizer, no_punctuation=True) == [
        tokens
    ]


def test_a_model_keeps_these_options(build, tmp_path):
    corpus = write_lines(tmp_path / "a.txt", ["Owls, hunt!", "Mice hide."])
    model = charlm.load_model(build("ngram_model", corpus=corpus, no_punctuation=True).path)
    assert model.score(["owls hunt", "Owls... hunt?"])["log10_prob"].n_unique() == 1
    counts = charlm.count_ngrams("a1 b2 - a", 1, token_pattern=r"[a-z-]", no_punctuation=True)
    assert counts[1].rows() == [("a", 2), ("b", 1)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"token_pattern": "("}, "--token-pattern: .* unclosed group"),
        ({"token_pattern": "(?<=a)b"}, "look-around"),
        ({"token_pattern": "a", "tokenizer": "chars"}, "either --tokenizer or"),
        ({"tokenizer": "word"}, "word is not there. Give words, ascii"),
        ({"tokenizer": FIXTURES}, "give one file"),
        ({"tokenizer": FIXTURES / "owls.jsonl"}, "neither a tokenizer.json nor"),
        ({"tokenizer": "t.json", "no_punctuation": True}, "needs whole words"),
    ],
)
def test_refusals(segments, options, message):
    with pytest.raises(InputError, match=message):
        segments("owls", **options)
