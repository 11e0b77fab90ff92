import polars as pl
import pytest

from charlm.text.rules.marks import are_balanced, missing_closers


@pytest.mark.parametrize(
    "text",
    [
        "No marks.",
        '"Yes," said she, "but (as [he] knows) no."',
        "“He said ‘don’t’ to the boys’ aunt.”",
        "Il dit : « non ».",
        "Er rief »nein« und „ja“.",
        "``Wait,'' he said of _her_ f().",
        "他说：「好（吧）」。",
        "It's 'fine' in snake_case.",
    ],
)
def test_balanced(text):
    assert are_balanced(pl.Series([text])).item()


@pytest.mark.parametrize(
    "text",
    [
        'Yes," said she.',
        'Yes," said she, "no.',
        'Yes, "said she," no.',
        "a) b (c",
        "(a [b) c]",
        "non » dit-il « oui",
        "of _her own.",
        '"Of _her own."',
        "He said ‘no.",
    ],
)
def test_unbalanced(text):
    assert not are_balanced(pl.Series([text])).item()


def test_what_closes_a_prompt():
    prompts = pl.Series(['"I am (as', '"Yes," she said', "« Il", "Don't", "1) a", ""])
    assert missing_closers(prompts).to_list() == [')"', "", "»", "", "", ""]
