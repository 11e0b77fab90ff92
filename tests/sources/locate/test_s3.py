import gzip
import hashlib
import io
import uuid

import boto3
import polars as pl
import pytest
import s3fs
from moto.server import ThreadedMotoServer

from charlm.errors import InputError
from charlm.sources import TextOptions, fetched_ahead, read, resolve
from charlm.storage import location


@pytest.fixture(scope="module")
def client():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.get_host_and_port()[1]}")
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_ACCESS_KEY_ID", "dummy")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
        patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        s3fs.S3FileSystem.clear_instance_cache()
        yield boto3.Session().client("s3")
        s3fs.S3FileSystem.clear_instance_cache()
    server.stop()


@pytest.fixture
def put(client):
    """Store an object in a new bucket. Returns the bucket's address."""
    bucket = uuid.uuid4().hex
    client.create_bucket(Bucket=bucket)

    def write(key, content):
        client.put_object(Bucket=bucket, Key=key, Body=content)
        return f"s3://{bucket}"

    return write


def test_a_prefix_and_a_glob(load, put):
    pl.DataFrame({"text": ["c"]}).write_parquet(parquet := io.BytesIO())
    for key in ("news/_SUCCESS", "news/out/x.txt", "newsletter.txt", "news/a [1].txt"):
        bucket = put(key, b"a")
    put("news/", b"")
    put("news/x/b.txt.gz", gzip.compress(b"b"))
    put("news/x/c.parquet", parquet.getvalue())
    result = load(f"{bucket}/news", out=location(f"{bucket}/news/out"))
    assert result.columns("source", "text") == [
        ("a [1].txt", "a"),
        ("x/b.txt.gz", "b"),
        ("x/c.parquet", "c"),
    ]
    assert result.dropped == {"skipped_files": 2}
    assert load(f"{bucket}/news/**/*.gz").texts == ["b"]
    assert load(f"{bucket}/news/a [1].txt", sha256=hashlib.sha256(b"a").hexdigest()).texts == ["a"]


def test_a_changed_object(put):
    address = put("a.txt", b"old") + "/a.txt"
    before = resolve(address)
    put("a.txt", b"new")
    assert resolve(address).content_hash != before.content_hash
    with pytest.raises(InputError, match="changed"):
        list(read(before.files[0], TextOptions()))


def test_nothing_there(put):
    bucket = put("a.txt", b"a")
    for address in (f"{bucket}/gone", f"{bucket}/*.csv", f"{bucket}x/a.txt"):
        with pytest.raises(InputError, match="Check the address"):
            resolve(address)


def test_credentials_in_the_address(client):
    with pytest.raises(InputError, match=r"^s3://bucket/a: .*AWS_ACCESS_KEY_ID"):
        resolve("s3://key:secret@bucket/a")


def test_a_glob_lists_only_its_prefix(load, put, monkeypatch):
    for key in ("one.txt", "only.csv", "two.txt", "deep/one.txt"):
        bucket = put(key, key.encode())
    listed, call = [], s3fs.S3FileSystem._iterdir

    def watched(self, bucket, *arguments, prefix="", **settings):
        listed.append(prefix)
        return call(self, bucket, *arguments, prefix=prefix, **settings)

    monkeypatch.setattr(s3fs.S3FileSystem, "_iterdir", watched)
    assert load(f"{bucket}/on*.txt").texts == ["one.txt"]
    assert load(f"{bucket}/deep/o?e.txt").texts == ["deep/one.txt"]
    assert listed and all(prefix.startswith(("on", "deep/o")) for prefix in listed)


def test_a_public_bucket_needs_no_credentials(load, client, monkeypatch, tmp_path):
    client.create_bucket(Bucket="public", ACL="public-read")
    client.put_object(Bucket="public", Key="a.txt", Body=b"owls", ACL="public-read")
    client.put_object(Bucket="public", Key="b.txt", Body=b"mice", ACL="private")
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_PROFILE"):
        monkeypatch.delenv(name, raising=False)
    for name in ("AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE"):
        monkeypatch.setenv(name, str(tmp_path / "none"))
    s3fs.S3FileSystem.clear_instance_cache()
    assert load("s3://public/a.txt").texts == load("s3://public/a*").texts == ["owls"]
    with pytest.raises(InputError, match="Check the AWS credentials"):
        load("s3://public/b.txt")


def test_small_objects_are_fetched_ahead_and_changed_ones_refused(put, monkeypatch):
    monkeypatch.setattr("charlm.sources.ahead.FETCHED_AHEAD_BYTES", 3)
    monkeypatch.setattr("charlm.sources.ahead.REQUESTS_AT_ONCE", 2)
    texts = ["a", "long", "b", "c", "old"]
    for number, text in enumerate(texts):
        bucket = put(f"{number} é.txt", text.encode())
    source = resolve(bucket)
    put("4 é.txt", b"new")
    *files, changed = fetched_ahead(source.files)
    assert [file.content for file in files] == [b"a", None, b"b", b"c"]
    assert [next(read(file, TextOptions())).rows["text"][0] for file in files] == texts[:-1]
    with pytest.raises(InputError, match="changed"):
        list(read(changed, TextOptions()))
