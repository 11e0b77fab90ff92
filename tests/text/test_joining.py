import polars as pl
import pytest

from charlm.text.options import TokenOptions


@pytest.mark.parametrize(
    ("prompt", "tokens", "text"),
    [
        ("", 'she said , " well - made " ( $ 5 ) .', 'she said, "well-made" ($5).'),
        ("", "`` wait ... '' see https://a.org/ now", "``wait...'' see https://a.org/ now"),
        ("The  Owl", ", at dusk", "The  Owl, at dusk"),
        ("The Owl ", "hunts", "The Owl hunts"),
        ("Owls (", "mostly )", "Owls (mostly)"),
        ("Owls", "", "Owls"),
        ("東京", "は 晴れ 。", "東京は晴れ。"),
        ("", "བོད སྐད ཡིག །", "བོད་སྐད་ཡིག།"),
    ],
)
def test_tokens_are_spaced_as_people_write(prompt, tokens, text):
    lists = pl.Series([tokens.split()], dtype=pl.List(pl.String))
    assert TokenOptions().as_tokenizer().join(pl.Series([prompt]), lists).to_list() == [text]
