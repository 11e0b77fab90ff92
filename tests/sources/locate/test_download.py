import gzip
import hashlib
import logging
import re
import traceback
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from types import SimpleNamespace

import pytest
import requests

from charlm.errors import InputError, UnavailableError
from charlm.sources import TextOptions, read, resolve
from charlm.sources.locate import download
from tests.sources.server import Answer, closed_port

BODY = b"owl owl\nkite\n"
TEXTS = ["owl owl", "kite"]
PACKED = gzip.compress(BODY)
IN_TRANSIT = {"Content-Encoding": "gzip"}


def checksum(data):
    return hashlib.sha256(data).hexdigest()


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(download, "time", SimpleNamespace(sleep=taken.append))
    return taken


def test_a_redirect_to_a_gzip_file_without_a_suffix(load, server):
    server.offer("/blob", Answer(PACKED))
    url = server.offer("/data/brown", Answer(status=302, headers={"Location": "/blob"}))
    assert load(url).columns("source", "text") == [("brown", text) for text in TEXTS]
    assert resolve(url).name == "brown"
    assert re.fullmatch(r"http://127[.\d:]+/\*{3}\w{12}/brown", resolve(url).address)


@pytest.mark.parametrize(
    ("answer", "published"),
    [
        (Answer(PACKED), PACKED),
        (Answer(PACKED, headers=IN_TRANSIT), BODY),
        (Answer(PACKED, headers=IN_TRANSIT), PACKED),
        (Answer(gzip.compress(PACKED), headers=IN_TRANSIT), PACKED),
    ],
    ids=["file", "transport", "file called transport", "both"],
)
def test_compression(load, server, answer, published):
    url = server.offer("/a.txt.gz", answer)
    assert load(url, sha256=checksum(published)).texts == TEXTS
    assert load(url).texts == TEXTS


def test_the_server_names_the_format(load, server):
    url = server.offer("/export", Answer(b"id,text\n1,a\n", headers={"Content-Type": "text/csv"}))
    assert load(url).texts == ["a"]


def test_passing_faults_are_retried(load, server, pauses):
    busy = Answer(status=429, headers={"Retry-After": "7"})
    url = server.offer("/a", Answer(status=503), busy, Answer(BODY, cut_at=4), Answer(BODY))
    assert load(url).texts == TEXTS
    assert pauses[1] == 7


def test_a_stall_is_retried(load, server, monkeypatch):
    monkeypatch.setattr(download, "STALL_SECONDS", 0.5)
    assert load(server.offer("/a", Answer(BODY, cut_at=4, stall=True), Answer(BODY))).texts == TEXTS


@pytest.mark.parametrize(
    ("answer", "message", "attempts"),
    [
        (Answer(BODY, cut_at=4), "broke off", 4),
        (Answer(status=503), "503", 4),
        (Answer(status=404), "404 Not Found", 1),
        (Answer(status=429, headers={"Retry-After": "3600"}), "3600 seconds", 1),
        (Answer(status=302, headers={"Location": "/a"}), "redirects", 31),
        (Answer(PACKED[:-9], headers=IN_TRANSIT), "cut off", 1),
        (Answer(b"other"), "checksum", 1),
    ],
)
def test_a_failure_is_never_cached(server, cache, answer, message, attempts):
    passing = answer.cut_at or answer.status in (429, 503)
    with pytest.raises(UnavailableError if passing else InputError, match=message):
        resolve(server.offer("/a", answer), sha256=checksum(BODY))
    assert len(server.seen) == attempts
    assert not [file for file in cache.rglob("*") if file.is_file() and file.stat().st_size]


CSV = b"id,text\n1,owls\n"


@pytest.mark.parametrize(
    "disposition",
    ['attachment; filename="news.csv"', "attachment; filename*=UTF-8''n%C3%A9ws.CSV.gz"],
)
def test_the_name_that_a_server_gives_tells_the_format(load, server, disposition):
    headers = {"Content-Disposition": disposition, "Content-Type": "text/plain", "ETag": '"a"'}
    url = server.offer("/download", Answer(CSV, headers=headers)) + "?id=7"
    for options in ({}, {}, {"sha256": checksum(CSV)}):
        assert load(url, **options).columns("id", "text") == [("1", "owls")]
    assert server.statuses == [200, 304]


def test_so_does_the_name_that_it_redirects_to(load, server, cache):
    file = server.offer("/hush/news.csv", Answer(CSV))
    url = server.offer("/latest", Answer(status=302, headers={"Location": f"{file}?sig=hush"}))
    assert load(url).texts == ["owls"]
    assert not any(b"hush" in path.read_bytes() for path in cache.rglob("*") if path.is_file())


@pytest.mark.parametrize("path", ["/a.txt", "/a.csv", "/download"])
def test_a_login_page(load, server, path):
    page = Answer(b"<!DOCTYPE html><p>Log in", headers={"Content-Type": "text/html; charset=utf-8"})
    with pytest.raises(InputError, match="web page"):
        load(server.offer(path, page))
    assert load(server.offer(path, page), format="html").texts == ["Log in"]
    assert load(server.offer("/a.html", page)).texts == ["Log in"]


def test_an_unpinned_address_is_revalidated(load, server):
    url = server.offer("/a", Answer(BODY, headers={"ETag": '"1"'}))
    first = resolve(url)
    assert resolve(url) == first
    server.offer("/a", Answer(b"new", headers={"ETag": '"2"'}))
    assert load(url).texts == ["new"]
    assert server.statuses == [200, 304, 200]
    assert next(read(first.files[0], TextOptions())).rows["text"].to_list() == TEXTS


@pytest.mark.parametrize(
    "headers",
    [
        {"Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"},
        {"ETag": 'W/"1"'},
        {"ETag": '"65920080-3"'},
    ],
)
def test_a_change_at_the_same_size_and_time(load, server, headers):
    url = server.offer("/a", Answer(b"old", headers=headers), Answer(b"new", headers=headers))
    assert [load(url).texts, load(url).texts] == [["old"], ["new"]]


def test_a_pinned_address_is_fetched_once_unless_the_copy_is_damaged(load, server, cache):
    url = server.offer("/a", Answer(BODY))
    for _ in range(2):
        load(url, sha256=checksum(BODY))
    assert len(server.seen) == 1
    next(cache.rglob(checksum(BODY))).write_text("damaged")
    assert load(url, sha256=checksum(BODY)).texts == TEXTS


def test_racing_processes(server, cache):
    url = server.offer("/a", Answer(BODY * 100_000))
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        sources = list(pool.map(resolve, [url] * 8))
    assert {source.files[0].content_hash for source in sources} == {checksum(BODY * 100_000)}
    assert next(cache.rglob(checksum(BODY * 100_000))).read_bytes() == BODY * 100_000


def test_secrets_reach_the_server_and_nothing_else(load, server, cache, caplog):
    caplog.set_level(logging.INFO)
    url = server.offer("/a.txt", Answer(status=503), Answer(BODY, headers={"ETag": '"1"'}))
    secret_url = url.replace("//", "//me:SECRET@") + "?token=SECRET&k=SECRET"
    written = [repr(resolve(secret_url)), repr(load(secret_url).rows.rows())]
    path, _, headers = server.seen[0]
    assert "token=SECRET" in path and headers["Authorization"].startswith("Basic")
    with closed_port() as port:
        for bad in (
            secret_url.replace("a.txt", "gone.txt"),
            secret_url.replace(f":{server.server_port}/", f":{port}/"),
            secret_url.replace("me:SECRET", "me:SECRET/"),
        ):
            with pytest.raises((InputError, UnavailableError)) as caught:
                resolve(bad)
            assert caught.value.__context__ is None
            written += traceback.format_exception(caught.value)
    for file in cache.rglob("*"):
        written += [str(file.relative_to(cache)), file.read_text() if file.is_file() else ""]
    assert "SECRET" not in "".join(written) + caplog.text


LONG = b"".join(b"owl %d\n" % number for number in range(400_000))


def test_a_broken_download_resumes_also_in_a_later_job(load, server):
    tagged = {"ETag": '"1"'}
    url = server.offer("/a", Answer(LONG, headers=tagged, cut_at=300_000), Answer(status=503))
    with pytest.raises(UnavailableError):
        resolve(url)
    server.offer("/a", Answer(LONG, headers=tagged, cut_at=300_000))
    assert resolve(url).files[0].content_hash == checksum(LONG)
    assert server.statuses.count(200) == 1
    assert server.statuses.count(206) > download.ATTEMPTS


@pytest.mark.parametrize("etags", [('"1"', '"2"'), ('W/"1"', 'W/"1"')])
def test_two_versions_are_never_joined(server, etags):
    old = Answer(LONG, headers={"ETag": etags[0]}, cut_at=300_000)
    url = server.offer("/a", old, Answer(LONG.upper(), headers={"ETag": etags[1]}))
    assert resolve(url).files[0].content_hash == checksum(LONG.upper())


def test_a_server_that_is_down_is_no_bad_input(server, command):
    assert (
        "503"
        in command(
            "ngram_counts", "--corpus", server.offer("/a", Answer(status=503)), status=1
        ).stderr
    )


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("REQUESTS_CA_BUNDLE", "/no/such.pem", "CA bundle"),
        ("https_proxy", "socks5://127.0.0.1:{}", "SOCKS proxy"),
    ],
)
def test_a_wrong_setting_is_named(monkeypatch, variable, value, cause):
    monkeypatch.setattr("requests.adapters.SOCKSProxyManager", without_socks)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with closed_port() as port, pytest.raises(InputError, match=cause):
        monkeypatch.setenv(variable, value.format(port))
        resolve(f"https://127.0.0.1:{port}/a.txt")


def without_socks(*arguments, **settings):
    raise requests.exceptions.InvalidSchema("Missing dependencies for SOCKS support.")
