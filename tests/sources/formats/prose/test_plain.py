import codecs
import gzip
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from charlm.errors import InputError
from charlm.sources import TextOptions, limits, open_text, read, resolve

CLEAN = "owl owl\nKöln\n"


@pytest.mark.usefixtures("either_parser")
@pytest.mark.parametrize("batch_bytes", [5, 1 << 20])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        codecs.BOM_UTF16_BE + CLEAN.replace("\n", "\r\n").encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        "\n \nowl owl\n\n\t\u00a0\nKöln\n\n",
    ],
)
def test_however_it_was_saved(load, save, content, batch_bytes):
    assert load(save("a.txt", content), batch_bytes=batch_bytes).texts == ["owl owl", "Köln"]


@given(st.text("aö😀 \t\r\n\u2028\x0c", min_size=1), st.integers(1, 12))
def test_lines_and_rows_for_any_batch_size(load, tmp_path_factory, text, batch_bytes):
    path = tmp_path_factory.mktemp("lines") / "a.txt"
    path.write_bytes(text.encode())
    lines = enumerate(re.split("\r\n|\r|\n", text), 1)
    result = load(path, batch_bytes=batch_bytes, unwrap="no")
    assert result.columns("row", "text") == [(row, line) for row, line in lines if line.strip()]


def test_windows_1252(load, save):
    path = save("cities.txt", CLEAN.encode("windows-1252"))
    with pytest.raises(
        InputError, match=r"cities.txt, line 2: not UTF-8 \(byte 0xf6\).*--encoding"
    ):
        load(path)
    assert load(path, encoding="windows-1252").texts == ["owl owl", "Köln"]


def test_a_byte_order_mark_wins(load, save):
    path = save("a.txt", CLEAN.encode("utf-8-sig"))
    assert load(path, encoding="windows-1252").texts == ["owl owl", "Köln"]


@pytest.mark.parametrize("encoding", ["cp850", "utf-16-le", "utf-32", "mac-roman"])
def test_any_encoding_that_python_knows(load, save, encoding):
    assert load(save("a.txt", CLEAN.encode(encoding)), encoding=encoding).texts[1] == "Köln"


@pytest.mark.parametrize("option", [{"encoding": "klingon"}, {"encoding": "hex"}, {"sha256": "1"}])
def test_bad_options(option):
    with pytest.raises(InputError, match=f"--{next(iter(option))}"):
        TextOptions.parse(**option)


@pytest.mark.parametrize(
    ("content", "cause"), [(b"%PDF-1.7\n", "a PDF"), ("owl owl".encode("utf-16-le"), "utf-16-le")]
)
def test_what_is_not_text(load, save, content, cause):
    with pytest.raises(InputError, match=f"a.txt.*{cause}"):
        load(save("a.txt", content))


@pytest.mark.usefixtures("either_parser")
def test_skipping_undecodable_lines(load, save):
    path = save("a.txt", b"one\nK\xf6ln\n\nthree\n")
    result = load(path, skip_bad=True)
    assert (result.columns("row", "text"), result.dropped) == (
        [(1, "one"), (4, "three")],
        {"bad_rows": 1},
    )
    whole = load(path, skip_bad=True, document="file")
    assert (whole.texts, whole.dropped) == ([], {"bad_files": 1})


def test_a_file_as_one_document(load, save):
    result = load(save("a.txt", "\none\r\n\r\ntwo"), document="file", batch_bytes=4)
    assert result.rows.rows() == [("a.txt", 1, "one\ntwo")]


def test_only_blank_lines_still_give_a_batch(load, save):
    assert load(save("a.txt", "\n\n")).rows.columns == ["source", "row", "text"]


def test_a_million_words_on_one_line(load, save):
    line = " ".join(["owl"] * 1_000_000)
    assert load(save("a.txt", line), batch_bytes=1 << 16).texts == [line]


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.txt", "a" * 3000, {}),
        ("a.txt", "a\n" * 3000, {"document": "file"}),
        ("a.txt", "a\n" * 3000, {"unwrap": "yes"}),
        ("a.csv", 'id,text\n1,"' + "a\n" * 3000, {}),
    ],
    ids=["line", "file", "paragraph", "cell"],
)
def test_the_limit_on_a_document(load, save, monkeypatch, name, content, options):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 2000)
    with pytest.raises(InputError, match="longer than the limit"):
        load(save(name, content), batch_bytes=100, **options)


def test_a_file_that_changes_is_refused(save):
    path = save("a.txt", "one\n" * 100)
    file = resolve(str(path)).files[0]
    batches = read(file, TextOptions(unwrap="no"), batch_bytes=40)
    next(batches)
    with path.open("a") as stream:
        stream.write("two\n")
    for again in (batches, read(file, TextOptions(skip_bad=True))):
        with pytest.raises(InputError, match=r"a\.txt changed"):
            list(again)


def test_open_text(save):
    packed = resolve(str(save("a.gz", gzip.compress("a\r\n\r\nö".encode("utf-16")))))
    with open_text(packed, "utf-8", "text") as blocks:
        assert next(blocks).every_line().rows() == [(1, "a"), (2, ""), (3, "ö")]
    undecodable = resolve(str(save("b", b"a\n\xff")))
    with pytest.raises(InputError, match="line 2"), open_text(undecodable, "utf-8", "") as blocks:
        list(blocks)


def test_reading_text_imports_nothing_heavy(save):
    code = (
        "import sys; from charlm.sources import *;"
        "list(read(resolve(sys.argv[1]).files[0], TextOptions()));"
        "print({'requests', 'fsspec', 'fastexcel', 'xopen'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, save("a.txt", "a")], text=True)
    assert printed == "set()\n"
