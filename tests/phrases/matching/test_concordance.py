import random
import re
import unicodedata

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from charlm.errors import InputError
from charlm.phrases.matching.concordance import Search
from charlm.phrases.matching.hits import hits_in
from charlm.runtime.workers import Workers
from charlm.sources.batch import Batch, documents
from charlm.text.options import TokenOptions
from charlm.tokens.pieces import Piece
from tests.support import random_lines, small_parts, write_lines, write_records

# Each rule as plain Python has it, for the few characters below.
RULES = {
    "words": ({}, r"[^\W_](?:[\w\u0301]|['’-](?=\w))*|[^\w\s]"),
    "ascii": ({"tokenizer": "ascii"}, r"(?<![\w\u0301])[a-zA-Z]+(?![\w\u0301])|[.]"),
    "whitespace": ({"tokenizer": "whitespace"}, r"\S+"),
    "chars": ({"tokenizer": "chars"}, r"[^\n]\u0301?"),
    "pattern": ({"token_pattern": r"\ba\b|b"}, r"(?i)(?<![\w\u0301])a(?![\w\u0301])|b"),
}
PIECES = ["a", "A", "b", "ab", "a’b", "a-b", "e\u0301", "É", "ẞ", "a,", "(b)", "a.", "Ⱥa"]
TEXT = st.lists(
    st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", " ", "  ", "\n"])), max_size=12
)


def found_in(texts, phrases, width, **options):
    tokenizer = TokenOptions(**options).as_tokenizer()
    piece = Piece("key", 0, True, Batch(documents("f", range(len(texts)), texts)))
    rows, hits = hits_in(Search(phrases, width, tokenizer).shard(Workers.local(), [piece]))
    return pl.concat([rows.select("row"), hits], how="horizontal").rows()


def searched(texts, phrases, width, name):
    def tokens(text):
        return list(re.finditer(RULES[name][1], text))

    def spelt(token):
        plain = unicodedata.normalize("NFC", token[0]).lower()
        return (
            token[0]
            if name == "whitespace"
            else plain.replace("’", "'" if name == "words" else "’")
        )

    rows = []
    for row, text in enumerate(texts):
        own = tokens(text)
        for at in range(len(own)):
            for number, phrase in enumerate(phrases):
                wanted = [
                    t
                    for part in re.split(r"(?<!\S)\*(?!\S)", phrase)
                    for t in (None, *tokens(part))
                ][1:]
                span = own[at : at + len(wanted)]
                start, stop = span[0].start(), span[-1].end()
                is_alike = all(
                    not w or spelt(w) == spelt(t) for w, t in zip(wanted, span, strict=False)
                )
                if len(span) == len(wanted) and is_alike and "\n" not in text[start:stop]:
                    words = [t for t in own if re.search(r"\w", t[0])]
                    before = [0, *(t.start() for t in words if t.start() < start), start]
                    after = [stop, *(t.end() for t in words if t.end() > stop), len(text)]
                    left, right = before[-width - 1 :][0], after[: width + 1][-1]
                    rows.append((row, number, text[left:start], text[start:stop], text[stop:right]))
    return rows


@pytest.mark.parametrize("name", RULES)
@settings(max_examples=40)
@given(st.lists(TEXT, min_size=1, max_size=3), st.integers(0, 3))
def test_it_finds_what_plain_python_finds_as_it_is_written(name, texts, width):
    texts = ["".join(word + gap for word, gap in own) for own in texts]
    phrases = ["a", "a b", "* b", "a * a", "b * *", "é a'b", "a a b a"]
    assert found_in(texts, phrases, width, **RULES[name][0]) == searched(
        texts, phrases, width, name
    )


@pytest.mark.parametrize(
    ("text", "phrase", "expected"),
    [
        (
            "The ﬁrst co\xadoperative İstanbul café, too",
            "cooperative istanbul",
            ("ﬁrst ", "co\xadoperative İstanbul", " café"),
        ),
        ("我们在北京大学学习中文。", "学习", ("大学", "学习", "中文")),
        ("\x1b[1mBold\x1b[0m Ｆｕｌｌ width", "full", ("Bold\x1b[0m ", "Ｆｕｌｌ", " width")),
    ],
)
def test_respelt_text_comes_back_unchanged(text, phrase, expected):
    assert [row[2:] for row in found_in([text], [phrase], 1)] == [expected]


def test_the_flow_counts_and_exports_a_file_of_phrases(build, tmp_path):
    lines = random_lines(0, 200, 4)
    corpus = write_records(
        tmp_path / "c.jsonl", [{"id": n, "text": t} for n, t in enumerate(lines)]
    )
    phrases = sorted(
        {" ".join(random.Random(n).choices(["w0", "w1", "w3"], k=n % 6 + 1)) for n in range(40)}
    )
    options = {"phrases": write_lines(tmp_path / "p.txt", phrases), "export": tmp_path / "m.csv"}
    with small_parts():
        run = build("find_phrases", corpus=corpus, top=2, **options)
    expected = [
        (p, n) for n, t in enumerate(lines) for p in phrases for _ in re.findall(f"(?={p})", t)
    ]
    assert sorted(run.read("matches")["phrase", "doc"].rows()) == sorted(expected)
    assert run.manifest.metrics["matches"] == len(expected)
    assert pl.read_csv(tmp_path / "m.csv").group_by("phrase").len()["len"].max() == 2


def test_no_match_is_an_empty_table_and_no_token_is_refused(build, tmp_path):
    corpus = write_lines(tmp_path / "c.txt", ["owls hunt"])
    assert build("find_phrases", corpus=corpus, phrase=["mice"]).read("matches").is_empty()
    with pytest.raises(InputError, match="holds no token"):
        build("find_phrases", corpus=corpus, phrase=["* *"])
