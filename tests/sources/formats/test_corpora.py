import hashlib
import zipfile
from pydoc_data.topics import topics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from charlm.errors import InputError, UnavailableError
from charlm.sources import fetch_builtin
from charlm.sources.formats.corpora import untag
from charlm.sources.locate import catalogue, download
from tests.sources.server import Answer, closed_port


def slow_untag(tagged):
    lines = [[word.rsplit("/", 1)[0] for word in line.split()] for line in tagged.split("\n")]
    return [" ".join(words).split() for words in lines if any(words)]


def words(text):
    return [line.split() for line in text.split("\n") if line]


def test_brown(load, mirror):
    rows = load("brown").rows
    assert rows.columns == ["source", "row", "text", "genre"]
    assert (len(rows), rows["genre"].n_unique(), rows["genre"][0]) == (500, 15, "news")
    assert sum(text.count("\n") + 1 for text in rows["text"]) == 57_340
    with zipfile.ZipFile(mirror / "brown.zip") as archive:
        for source, text in rows.select("source", "text").rows()[::10]:
            assert words(text) == slow_untag(archive.read(source.partition("/")[2]).decode())


@given(st.text("aé/ \t\n"))
def test_untagging(tagged):
    assert words(untag(tagged.encode())) == slow_untag(tagged)


@given(st.binary())
def test_untagging_any_bytes(data):
    assert untag(data).count("/") <= data.count(b"/")


def test_python_docs(load):
    joined, as_is = load("python-docs"), load("python-docs", unwrap="no")
    assert [text.split() for text in as_is.texts] == [t.split() for t in topics.values()]
    # Its lines are broken only at hyphens that belong to the words. One is spelt without elsewhere.
    expected = [text.replace("multi-\ndimensional", "multidimensional") for text in as_is.texts]
    assert ["".join(t.split()) for t in joined.texts] == ["".join(t.split()) for t in expected]
    assert joined.texts[0].count("\n") < as_is.texts[0].count("\n")
    with pytest.raises(InputError, match="no column 'genre'"):
        load("python-docs", meta=["genre"])


@pytest.fixture
def pin(monkeypatch):
    """Make brown.zip the bytes `real`, with no copy anywhere and no network."""
    monkeypatch.delenv("CHARLM_MIRROR", raising=False)
    monkeypatch.setattr(download, "FIRST_PAUSE_SECONDS", 0)

    def to(url):
        pinned = catalogue.Pinned(url, hashlib.sha256(b"real").hexdigest())
        monkeypatch.setitem(catalogue.FILES, "brown.zip", pinned)

    with closed_port() as port:
        to(f"http://127.0.0.1:{port}/brown.zip")
        yield to


def test_offline_it_says_where_to_put_the_file(pin, cache):
    with pytest.raises(UnavailableError, match=f"{cache / 'brown.zip'}.*CHARLM_MIRROR"):
        fetch_builtin("brown.zip")
    (cache / "brown.zip").write_text("real")
    assert fetch_builtin("brown.zip") == cache / "brown.zip"


def test_a_wrong_copy_is_passed_over_for_nltks(pin, save, monkeypatch, tmp_path):
    monkeypatch.setenv("CHARLM_MIRROR", str(save("mirror/brown.zip", "wrong").parent))
    monkeypatch.setenv("NLTK_DATA", str(tmp_path / "nltk"))
    copy = save("nltk/corpora/brown.zip", "real")
    assert fetch_builtin("brown.zip") == copy


def test_a_mirror_on_a_server(pin, server, monkeypatch):
    url = server.offer("/files/brown.zip", Answer(b"real"))
    monkeypatch.setenv("CHARLM_MIRROR", url.removesuffix("brown.zip"))
    assert fetch_builtin("brown.zip").read_text() == "real"


def test_downloaded_once(pin, server):
    pin(server.offer("/brown.zip", Answer(b"real")))
    assert fetch_builtin("brown.zip") == fetch_builtin("brown.zip")
    assert len(server.seen) == 1
