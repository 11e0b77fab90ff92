import gzip

import pytest

from charlm.errors import InputError

PAGE = """<!DOCTYPE html><html><head><title>Tab</title><style>p {}</style></head>
<body><h1>Owls &amp; <b>m</b>ice</h1><!-- note --><script>var a = "<p>";</script>
<p>They   hunt
at <a href="/x">dusk</a>.<br>Mäuse<p hidden>No <span hidden>never</span><ul><li>one<li>two</ul>
<table><tr><td>a<td>b</table><pre>x &lt; 1
  <i>y</i></pre><noscript><img src="a">Turn it on</noscript>"""
SHOWN = "Owls & mice\nThey hunt at dusk.\nMäuse\none\ntwo\na\nb\nx < 1\ny"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", PAGE.encode()),
        ("saved", PAGE.encode("utf-16")),
        ("a.txt", PAGE.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.htm", PAGE.replace("<head>", '<head><meta charset="iso-8859-1">').encode("latin-1")),
    ],
    ids=["clean", "utf-16", "windows", "declared"],
)
def test_the_visible_text(load, save, name, content):
    assert load(save(name, content)).columns("row", "text") == [(1, SHOWN)]


def test_a_fragment(load, save):
    assert load(save("a.html", "<p>Owls &amp; mice</p>")).texts == ["Owls & mice"]


def test_an_undeclared_encoding(load, save):
    path = save("a.html", PAGE.encode("latin-1"))
    with pytest.raises(InputError, match="--encoding"):
        load(path)
    assert load(path, encoding="latin-1").texts == [SHOWN]


def test_the_limit(load, save, monkeypatch):
    monkeypatch.setattr("charlm.sources.formats.prose.pages.PAGE_BYTES", 200)
    with pytest.raises(InputError, match="past the limit"):
        load(save("a.html", PAGE))


def record(kind, url, text):
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nWARC-Date: 2026-03-04\r\n"
    return f"{head}Content-Length: {len(text.encode())}\r\n\r\n{text}\r\n\r\n".encode()


PAGES = [("https://example.org/a", "Owls\nWARC/1.0\n\nMäuse"), ("https://example.org/b", "Voles")]
RECORDS = [record("warcinfo", "", "software: a"), *(record("conversion", *p) for p in PAGES)]


@pytest.mark.parametrize("batch_bytes", [1, 1 << 20])
def test_a_crawls_text(load, save, batch_bytes):
    path = save("CC-MAIN-00000.warc.wet.gz", b"".join(map(gzip.compress, RECORDS)))
    result = load(path, meta=["date"], batch_bytes=batch_bytes)
    expected = [(row, *page, "2026-03-04") for row, page in enumerate(PAGES, 1)]
    assert result.columns("row", "url", "text", "date") == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"".join(RECORDS)[:-6], "WET file is cut off"),
        (b"".join(RECORDS)[:-50], "WET file is cut off"),
        (RECORDS[0] + RECORDS[1].replace(b"Length: 21", b"Length: 2"), "cut off or damaged"),
        (record("response", "https://example.org", "HTTP/1.1 200 OK"), "raw pages"),
    ],
    ids=["in the text", "in the header", "wrong length", "raw"],
)
def test_a_crawls_faults(load, save, content, message):
    with pytest.raises(InputError, match=message):
        load(save("a.wet", content))
