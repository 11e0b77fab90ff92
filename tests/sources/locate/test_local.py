import hashlib
import os
import pickle
import shutil

import pytest

from charlm.errors import InputError
from charlm.sources import resolve


def names(address, **options):
    return [file.name for file in resolve(str(address), **options).files]


def test_one_file(save, monkeypatch):
    path = save("my [café] 1.5.jsonl.gz", "a")
    monkeypatch.chdir(path.parent)
    source = resolve(path.name)
    assert (source.name, source.address) == ("my [café] 1.5", str(path))
    assert source.files[0].content_hash == hashlib.sha256(b"a").hexdigest()
    assert pickle.loads(pickle.dumps(source)) == source


def test_a_folder_without_its_clutter(save, tmp_path):
    for name in ("b.txt", "a/z.txt", ".DS_Store", ".git/HEAD", "_SUCCESS", "data/x", "~$b.xlsx"):
        save(f"news/{name}", "a")
    save("news/empty.txt", "")
    (tmp_path / "news/a/up").symlink_to(tmp_path / "news")
    source = resolve(str(tmp_path / "news"), out=tmp_path / "news/data")
    assert [file.name for file in source.files] == ["a/z.txt", "b.txt"]
    assert (source.name, source.dropped) == ("news", {"skipped_files": 7})


def test_outputs_written_into_the_corpus_folder(save, tmp_path):
    for name in ("a/b.txt", "counts/news/current.json"):
        save(name, "a")
    assert names(tmp_path, out=tmp_path) == ["a/b.txt"]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("*.txt", ["a.txt"]),
        ("**/*.txt", ["a.txt", "x/b.txt", "x/y/c.txt"]),
        ("*/?.txt", ["x/b.txt"]),
        ("x/**", ["b.txt", "y/c.txt"]),
        ("[x]*", ["x/b.txt", "x/y/c.txt"]),
        ("_*.txt", ["_e.txt"]),
    ],
)
def test_globs(save, tmp_path, pattern, expected):
    for name in ("a.txt", "x/b.txt", "x/y/c.txt", "d.csv", "_e.txt", ".git/f.txt"):
        save(f"in [1]/{name}", "a")
    assert names(tmp_path / "in [1]" / pattern) == expected


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("empty.txt", "is empty"),
        (".", "no files to read"),
        ("*.csv", "no files to read"),
        ("gone/*.txt", "no files to read"),
        ("gone.txt", "no such file"),
        ("", "empty"),
        ("ftp://127.0.0.1/a", "not supported"),
    ],
)
def test_nothing_to_read(save, monkeypatch, address, message):
    monkeypatch.chdir(save("empty.txt", "").parent)
    with pytest.raises(InputError, match=message):
        resolve(address)


@pytest.mark.parametrize("size", [10, 1 << 20])
def test_one_byte_changed_at_the_same_size_and_time(save, tmp_path, size):
    hashes = set()
    for last in "ab":
        os.utime(save("a.txt", "a" * size + last), (1, 1))
        hashes.add(resolve(str(tmp_path)).content_hash)
    assert len(hashes) == 2


def test_a_checksum_holds_for_a_local_file_too(save):
    path = save("a.txt", "a")
    assert names(path, sha256=hashlib.sha256(b"a").hexdigest().upper()) == ["a.txt"]
    with pytest.raises(InputError, match="checksum"):
        resolve(str(path), sha256="0" * 64)


def test_a_name_that_is_not_utf8(load, save, tmp_path):
    try:
        save(os.fsdecode(b"K\xf6ln.txt"), "a")
    except OSError, UnicodeError:
        pytest.skip("this file system has only Unicode names")
    assert load(tmp_path).rows["source"].to_list() == ["K\\xf6ln.txt"]


@pytest.mark.parametrize("packed", [None, "zip"])
def test_a_datasets_folder(load, save, tmp_path, packed):
    save("set/data/train.csv", "text\nowls")
    save("set/data/license-texts.jsonl", '{"text": "mice"}')
    save("set/license-notes.txt", "voles")
    others = ["README.md", "LICENSE", "data/train.csv.md5", "data/state.json", "set.py", "map.png"]
    for name in [*others, "data/dataset_info.json"]:
        save(f"set/{name}", "{ about")
    folder = tmp_path / "set"
    result = load(shutil.make_archive(folder, packed, folder) if packed else folder)
    assert (result.texts, result.dropped) == (["mice", "owls", "voles"], {"skipped_files": 7})


def test_a_readme_among_texts_is_text(load, save, tmp_path):
    for name in ("README.md", "a.py", "b.txt", "b.txt.md5"):
        save(f"notes/{name}", name)
    assert load(tmp_path / "notes").texts == ["README.md", "a.py", "b.txt"]
