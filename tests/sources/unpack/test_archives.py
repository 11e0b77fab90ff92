import bz2
import gzip
import io
import lzma
import random
import tarfile
import zipfile
from contextlib import suppress

import polars as pl
import pyarrow as pa
import pytest

from charlm.errors import InputError
from charlm.sources import TextOptions, limits, read, resolve

COMPRESSORS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}
NUMBERS = "".join(f"line {number}\n" for number in range(20_000)).encode()


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_compression_is_known_by_content(load, save, suffix):
    compress = COMPRESSORS[suffix]
    assert load(save(f"a.csv.{suffix}", compress(b"id,text\n1,a\n"))).texts == ["a"]
    assert load(save("joined", compress(b"a\n") + compress(b"b\n"))).texts == ["a", "b"]
    assert load(save(f"unpacked.{suffix}", "a\n")).texts == ["a"]


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_a_cut_off_file_counts_whole_or_not_at_all(load, save, suffix):
    path = save(f"in/a.{suffix}", COMPRESSORS[suffix](NUMBERS)[:-30])
    save("in/b.txt", "whole")
    with pytest.raises(InputError, match=f"a.{suffix}: .*cut off"):
        load(path)
    result = load(path.parent, skip_bad=True, batch_bytes=20_000)
    assert (result.texts, result.dropped) == (["whole"], {"bad_files": 1})


@pytest.mark.parametrize("pack", [zipped, tarred, lambda members: gzip.compress(tarred(members))])
def test_members(load, save, tmp_path, pack):
    members = {
        "../../escape.txt": b"a",
        "./b.jsonl.gz": gzip.compress(b'{"id":1,"text":"b"}'),
        "c/inner.zip": zipped({"c.txt": b"c"}),
        "__MACOSX/._b": b"\xff",
        "c/.DS_Store": b"\xff",
        "empty.txt": b"",
    }
    path = save("deep/down/all", pack(members))
    result = load(path)
    assert result.columns("source", "text", "id") == [
        ("all/escape.txt", "a", None),
        ("all/b.jsonl.gz", "b", "1"),
        ("all/c/inner.zip/c.txt", "c", None),
    ]
    assert result.dropped == {"skipped_files": 3}
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [path]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_one_bad_member(load, save, pack):
    path = save("all", pack({"a.gz": gzip.compress(NUMBERS)[:-30], "b.pdf": b"%PDF-1", "c": b"c"}))
    with pytest.raises(InputError, match=r"all/a\.gz"):
        load(path)
    result = load(path, skip_bad=True, batch_bytes=20_000)
    assert (result.texts, result.dropped) == (["c"], {"bad_files": 2})


@pytest.mark.parametrize("size", [513, 1024, 1100])
def test_a_tar_file_cut_anywhere(load, save, size):
    path = save("a.tar", tarred({"a": b"one", "b": b"two"})[:size])
    with pytest.raises(InputError, match="cut off"):
        load(path)
    assert load(path, skip_bad=True).dropped == {"bad_files": 1}


def test_very_repetitive_text_passes(load, save):
    path = save("a.xz", lzma.compress(b"red kites circle slowly\n" * 500_000, preset=0))
    assert len(load(path).rows) == 500_000


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        lambda data: zipped({"a": data}),
        lambda data: tarred({"a.gz": gzip.compress(data)}),
    ],
)
def test_expansion_is_refused_early(save, monkeypatch, pack):
    monkeypatch.setattr(limits, "EXPANDED_BYTES", 40 << 20)
    file = resolve(str(save("a", pack((b"a" * 999 + b"\n") * 50_000)))).files[0]
    rows = 0
    with pytest.raises(InputError, match="expands past the limit"):
        for batch in read(file, TextOptions(), batch_bytes=1 << 20):
            rows += len(batch.rows)
    assert rows < 10_000


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped({"a": data})])
def test_endless_nesting(load, save, pack):
    data = b"a"
    for _ in range(6):
        data = pack(data)
    with pytest.raises(InputError, match="limit of 4 layers"):
        load(save("a", data))


def test_damage_gives_a_result_or_our_own_error(load, save):
    pl.DataFrame({"id": [1], "text": ["a"]}).write_parquet(parquet := io.BytesIO())
    pl.DataFrame({"text": ["a"]}).write_excel(workbook := io.BytesIO())
    samples = {
        "a.csv": b'Title\nid;text\n1;"a\nb"\n2;c\n',
        "a.jsonl": b'{"id":1.5,"text":"a\\u00e9"}\n{"text":null}\n',
        "a.zip": zipped({"a.txt": b"one\n" * 9}),
        "a.tar": tarred({"a.txt": b"one"})[:1536],
        "a.parquet": parquet.getvalue(),
        "a.xlsx": workbook.getvalue(),
        **{f"a.{suffix}": compress(b"one\n" * 9) for suffix, compress in COMPRESSORS.items()},
    }
    draw = random.Random(4)
    for name, content in list(samples.items()) * 40:
        damaged = bytearray(content)
        damaged[draw.randrange(len(damaged))] = draw.randrange(256)
        with suppress(InputError):
            rows = load(save(name, damaged), skip_bad=draw.random() < 0.5).rows
            assert rows.columns[:3] == ["source", "row", "text"]
