import unicodedata

import polars as pl
import pytest
from icu4py.breakers import WordBreaker

from charlm.text import breaking
from charlm.text.rules import spelling, words

ONE_TOKEN = [
    *("3.50", "1,250", "10:30", "1.250,75", "v1.2.3", "2026-03-04", "10²", "١٢٫٥"),
    *("u.s.", "ph.d.", "u.s.-led", "self-government", "snake_case", "don't", "r&d", "example.org"),
    *("https://example.org/a?b=1", "https://example.org/owl_(bird)", "www.example.org/a/"),
    *("ann@example.org", "ann+owls@example.org", "#owls", "@ann"),
    *("می\u200cروم", "ශ්\u200dරී", "col·lecció", "צה״ל", 'צה"ל', "ինչո՞ւ", "किताब", "배워요"),
    *("👍🏽", "🇸🇪", "👩\u200d🔬", "❤\ufe0f", "1\ufe0f\u20e3", "...", "?!", "--"),
]


@pytest.mark.parametrize("token", ONE_TOKEN)
def test_one_token_without_the_marks_around_it(segments, token):
    assert segments(f"see ({token}). And {token}, too") == [
        ["see", "(", token, ")", ".", "and", token, ",", "too"]
    ]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("See https://example.org/a?b=1.", "see https://example.org/a?b=1 ."),
        ("Ask ann@example.org. Or @ann. #Owls.", "ask ann@example.org . or @ann . #owls ."),
        ("It cost 3.50.", "it cost 3.50 ."),
        ("U.S. or U.S.A", "u.s. or u.s.a"),
        ("wait--no a,b _very_ and/or a:b", "wait -- no a , b _ very _ and / or a : b"),
        ("Don’t say 'no', Ann!", "don't say ' no ' , ann !"),
        ("Wald\u00adkauz Ինչո՞ւ", "waldkauz ինչո՞ւ"),
        ("می\u200c\u200cدهد\u200c", "می\u200cدهد"),
        ("İki iki", "iki iki"),
        ("ﬁeld ｏｗｌ 𝐎𝐰𝐥 cafe\u0301 ｶﾞｲﾄﾞ", "field owl owl café ガイド"),
        ("owl™ ½", "owl ™ ½"),
        ("🇸🇪🇳🇴👍🏽👍", "🇸🇪 🇳🇴 👍🏽 👍"),
        ("我们在北京学习", "我们 在 北京 学习"),
        ("名前はまだ無い", "名前 は まだ 無い"),
        ("ฉันกินข้าวที่บ้าน", "ฉัน กิน ข้าว ที่ บ้าน"),
        ("2024年见https://a.org/x的owl。", "2024 年 见 https://a.org/x 的 owl 。"),
        ("བོད་སྐད།", "བོད སྐད །"),
        ("ሰላም፡ዓለም።", "ሰላም ዓለም ።"),
        ("an \x1b[1;31mowl\x1b[0m, o\x08ow\x08wl\x08l", "an owl , owl"),
        ("\u200fשלום\u200e كتـــاب", "שלום كتاب"),
    ],
)
def test_hand_worked(segments, text, tokens):
    assert segments(text) == [tokens.split()]


def test_case_is_kept_on_request(segments):
    assert segments("İki U.S. ＯＷＬ", keep_case=True) == [["İki", "U.S.", "OWL"]]


def test_a_long_text_is_cut_alike_in_a_process_of_its_own(segments):
    lines = [f"我们在{chr(0x4E00 + n)}北京学习{chr(0x5E00 + n % 7)}" for n in range(15_000)]
    assert len("".join(lines).encode()) > breaking.WORTH_A_PROCESS_BYTES
    assert segments(*lines) == [list(WordBreaker(line, "")) for line in lines]


def test_the_characters_that_are_left_alone_need_no_work():
    every = pl.Series([chr(c) for c in range(0x1D800) if not 0xD800 <= c < 0xE000])
    usual = every.filter(~every.str.contains(spelling._UNUSUAL))
    assert not usual.str.contains(f"{words.IGNORED}|{words.VARIANTS}").any()
    assert all(unicodedata.is_normalized("NFC", f"a{c}か{c}가{c}") for c in usual)
    assert not any(map(unicodedata.combining, usual))
