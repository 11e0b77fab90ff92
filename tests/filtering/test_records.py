"""What is kept equals what came in."""

import csv
import gzip
import io
import json
import tempfile
import zipfile
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from charlm.errors import InputError
from charlm.sources import TextOptions, read, resolve
from tests.support import small_parts, write_lines, write_records


def kept(run):
    return pa.concat_tables(map(pq.read_table, run.files("kept")))


def without_nulls(value):
    """Parquet cannot tell a missing field from a null."""
    if isinstance(value, dict):
        return {key: without_nulls(own) for key, own in value.items() if own is not None}
    return list(map(without_nulls, value)) if isinstance(value, list) else value


RECORDS = [
    {"text": "w0 w1", "id": 7, "when": "2024-01-02", "meta": {"tags": [], "score": 0.5}},
    {"text": "w0 w1", "id": "dropped, so its types do not count", "meta": 3},
    {"text": "w2\r\n é", "id": 2**62, "ok": True, "meta": {"tags": [{"a": 1}, {"b": "x"}]}},
    *({"text": f"w3 {n} " * 20, "id": n, "hash": 2**64 - n, "zip": "007"} for n in range(9)),
    {"text": "w4", "source": "own", "row": [[1.5], []], "meta": {"deep": {"er": [None, "x"]}}},
]


def test_json_keeps_fields_and_types_across_parts(sieve, tmp_path):
    corpus = write_records(tmp_path / "c.jsonl", RECORDS)
    with small_parts():
        run = sieve(corpus)
    table = kept(run)
    assert len(run.files("kept")) > 3
    assert without_nulls(table.to_pylist()) == without_nulls([RECORDS[0], *RECORDS[2:]])
    assert [str(table[n].type) for n in ("id", "when", "ok")] == ["int64", "string", "bool"]
    assert table.equals(kept(sieve(corpus, force=True)))


@pytest.mark.parametrize("size", [20, 10**6])
def test_a_field_of_no_one_type_becomes_text(sieve, tmp_path, size):
    values = {"mixed": ["a", 1, [2]], "wide": [0.5, 2**60 + 1, None], "empty": [{}, {}, None]}
    values |= {"number": [1, 2.5, None], "cut": ["\ud83d", "ok", None]}
    records = [{"text": f"w{n}", **{k: v[n] for k, v in values.items()}} for n in range(3)]
    with small_parts(size):
        table = kept(sieve(write_records(tmp_path / "c.jsonl", records)))
    assert table.drop_columns("text").to_pydict() == {
        "mixed": ["a", "1", "[2]"],
        "wide": ["0.5", str(2**60 + 1), None],
        "empty": ["{}", "{}", None],
        "number": [1, 2.5, None],
        "cut": ["\ufffd", "ok", None],
    }


def typed_table():
    columns = {
        "text": pa.array(["w0", "w0", "w1"]),
        "small": pa.array([1, 2, None], pa.uint8()),
        "large": pa.array([2**64 - 1] * 3, pa.uint64()),
        "price": pa.array([Decimal("1.10")] * 3, pa.decimal128(5, 2)),
        "at": pa.array([datetime(2024, 1, 2, tzinfo=UTC)] * 3, pa.timestamp("ns", "Asia/Tokyo")),
        "day": pa.array([date(2024, 1, 2)] * 3),
        "clock": pa.array([time(1, 2)] * 3, pa.time32("ms")),
        "blob": pa.array([b"\xff\0"] * 3, pa.binary(2)),
        "map": pa.array([[("a", 1)]] * 3, pa.map_(pa.string(), pa.int32())),
        "kind": pa.array(["x", "y", "x"]).dictionary_encode(),
        "meta": pa.array([{"v": [0.5]}] * 3, pa.struct({"v": pa.list_(pa.float32())})),
    }
    return pa.table(columns)


def test_parquet_and_arrow_keep_every_type(sieve, tmp_path):
    table = typed_table()
    pq.write_table(table, tmp_path / "c.parquet")
    with pa.ipc.new_file(tmp_path / "c.arrow", table.schema) as writer:
        writer.write_table(table)
    expected = pq.read_table(tmp_path / "c.parquet").take([0, 2])
    for name in ("c.parquet", "c.arrow"):
        found = kept(sieve(tmp_path / name, export=tmp_path / "clean"))
        assert (found.schema, found.to_pylist()) == (expected.schema, expected.to_pylist())
    copy = pq.read_table(tmp_path / "clean/c.parquet")
    assert (copy.schema, copy.to_pylist()) == (expected.schema, expected.to_pylist())
    assert pa.ipc.open_file(tmp_path / "clean/c.arrow").read_all().equals(table.take([0, 2]))


@pytest.mark.parametrize("separator", ",;\t")
def test_csv_keeps_cells_as_written(sieve, tmp_path, separator):
    rows = [[" 007 ", f'w{n}, "a"\r\n b', "=1+1", ""] for n in range(40)]

    def spelt(rows):
        lines = io.StringIO()
        csv.writer(lines, delimiter=separator).writerows([["zip", "text", "zip", ""], *rows])
        return lines.getvalue().encode("utf-8-sig")

    (tmp_path / "c.csv").write_bytes(spelt([*rows[:5], rows[0], *rows[5:]]))
    with small_parts():
        table = kept(sieve(tmp_path / "c.csv", export=tmp_path / "clean"))
    assert table.column_names == ["zip", "text", "zip_3", "4"]
    assert [list(row.values()) for row in table.to_pylist()] == [[*r[:3], None] for r in rows]
    assert (tmp_path / "clean/c.csv").read_bytes() == spelt(rows)


@settings(max_examples=30)
@given(st.lists(st.sampled_from(["\n", "\r\n", "\r", " \n\n"]), min_size=1), st.integers(4, 40))
def test_lines_keep_their_ends_wherever_a_read_stops(ends, size):
    lines = [f'{{"text":  "\\u00e9{n}"}}{end}'.encode() for n, end in enumerate(ends)]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "c.jsonl")).write_bytes(b"\xef\xbb\xbf" + b"".join(lines))
        batches = read(resolve(str(path)).files[0], TextOptions(), batch_bytes=size, whole=True)
        found = [line for batch in batches for part in batch.originals for line in part.lines]
    assert found == [line.replace(b"\n\n", b"\n") for line in lines]


def test_export_gives_each_file_its_own_format(sieve, tmp_path):
    folder, clean = tmp_path / "crawl", tmp_path / "clean"
    lines = [b'{ "text":"w0" ,"n":1.50}\r\n', b'{"text": "w0"}\n', b'{"text": "\\u00e9"}']
    write_lines(folder / "b/plain.txt", ["w0", "w1"])
    (folder / "a.jsonl.gz").write_bytes(gzip.compress(b"".join(lines)))
    (folder / "c.json").write_text(json.dumps([{"text": "w1"}, {"text": "w2", "n": 1}], indent=2))
    (folder / "d.html").write_text("<!doctype html><p>w3</p>")
    with zipfile.ZipFile(folder / "e.zip", "w") as archive:
        archive.writestr("../../up.jsonl", '{"text": "w4"}\n')
        archive.writestr("none.csv", "text,n\nw4,1\n")
    book = openpyxl.Workbook()
    for row in (["text", "n"], ["w4", 1], ["w5", 2]):
        book.active.append(row)
    book.save(folder / "f.xlsx")
    for _ in range(2):  # A run that is up to date is exported too.
        run = sieve(folder, export=clean)
        assert gzip.decompress((clean / "a.jsonl.gz").read_bytes()) == lines[0] + lines[2]
        (clean / "a.jsonl.gz").unlink()
    assert kept(run)["text"].to_pylist() == ["w0", "é", "w1", "w2", "w3", "w4", "w5"]
    assert (clean / "b/plain.txt").read_text() == "w1\n"
    assert json.loads((clean / "c.json").read_text()) == [{"text": "w2", "n": 1}]
    assert json.loads((clean / "d.html.jsonl").read_text()) == {"text": "w3"}
    assert (clean / "e.zip/up.jsonl").read_text() == '{"text": "w4"}\n'
    assert (clean / "e.zip/none.csv").read_text() == "text,n\n"
    assert list(openpyxl.load_workbook(clean / "f.xlsx").active.values) == [
        ("text", "n"),
        ("w5", "2"),
    ]


def test_selected_and_bad_rows_leave_the_others_in_step(sieve, tmp_path):
    records = [{"text": f"w{n % 20}", "lang": "de" if n % 3 else "en", "n": n} for n in range(90)]
    corpus = write_lines(tmp_path / "c.jsonl", ["{broken", *map(json.dumps, records)])
    with small_parts():
        run = sieve(corpus, where=["lang=en"], skip_bad=True, export=tmp_path / "clean")
    assert kept(run).to_pylist() == records[:60:3]
    copy = (tmp_path / "clean/c.jsonl").read_text()
    assert list(map(json.loads, copy.splitlines())) == records[:60:3]


@pytest.mark.parametrize(
    ("corpus", "export"), [("crawl", "crawl"), ("crawl", "crawl/clean"), ("crawl/a.txt", "crawl")]
)
def test_export_spares_the_input(sieve, tmp_path, corpus, export):
    file = write_lines(tmp_path / "crawl/a.txt", ["w0", "w0"])
    with pytest.raises(InputError, match="--export"):
        sieve(tmp_path / corpus, export=tmp_path / export)
    assert file.read_text() == "w0\nw0\n"
