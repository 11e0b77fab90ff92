import datetime
import gzip

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from charlm.errors import InputError


def test_carried_columns_keep_their_types(load, tmp_path):
    day = datetime.date(2024, 1, 2)
    pl.DataFrame(
        {
            "id": pl.Series([7, 8], dtype=pl.UInt32),
            "Text": pl.Series(["a\r\nb", None], dtype=pl.Categorical),
            "day": [day, None],
            "tags": [["x"], []],
            "about": [{"n": 1}, None],
            "hash": pl.Series([2**64 - 1, 0], dtype=pl.UInt64),
        }
    ).write_parquet(tmp_path / "a.parquet")
    result = load(tmp_path / "a.parquet", meta=["day", "tags", "about", "hash"])
    assert result.rows.drop("source").rows() == [
        (1, "a\nb", 7, day, ["x"], '{"n": 1}', str(2**64 - 1)),
        (2, None, 8, None, [], None, "0"),
    ]
    assert (result.rows["id"].dtype, result.dropped) == (pl.Int64, {"missing_text": 1})


def test_repeated_text_still_comes_in_small_batches(load, tmp_path):
    texts = [str(number % 3) * 1000 for number in range(3000)]
    pl.DataFrame({"body": texts}).write_parquet(tmp_path / "a.parquet", row_group_size=2000)
    result = load(tmp_path / "a.parquet", batch_bytes=50_000)
    assert result.columns("row", "text") == list(enumerate(texts, 1))
    assert 30 < max(map(len, result.batches)) < 100


def test_compressed_and_without_a_suffix(load, save, tmp_path):
    pl.DataFrame({"text": ["a"]}).write_parquet(tmp_path / "a")
    assert load(save("b", gzip.compress((tmp_path / "a").read_bytes()))).texts == ["a"]


def test_refusals(load, save, tmp_path):
    path = tmp_path / "a.parquet"
    pl.DataFrame({"id": [1], "words": [["a"]]}).write_parquet(path)
    with pytest.raises(InputError, match="Its columns are: 'id', 'words'"):
        load(path)
    with pytest.raises(InputError, match="not text"):
        load(path, column="words")
    with pytest.raises(InputError, match=r"b\.parquet.*cut off"):
        load(save("b.parquet", path.read_bytes()[:-9]))


NESTED = [
    {"data": {"text": "owls", "big": [1]}, "meta": {"lang": "en", "year": 1990}},
    {"data": {"text": "Eulen", "big": []}, "meta": None},
]


def saved_as(format, table, path):
    if format == "parquet":
        pq.write_table(table, path)
    elif format == "polars":
        pl.DataFrame(table).write_ipc(path, compression="zstd")
    else:
        with {"stream": pa.ipc.new_stream, "file": pa.ipc.new_file}[format](
            path, table.schema
        ) as file:
            file.write_table(table, max_chunksize=300)
    return path


@pytest.mark.parametrize("format", ["parquet", "stream", "file", "polars"])
def test_fields_of_structs(load, tmp_path, format):
    path = saved_as(format, pa.Table.from_pylist(NESTED * 500), tmp_path / "data")
    result = load(path, column="data.text", meta=["meta.lang", "meta.year"], batch_bytes=2000)
    assert (
        result.columns("text", "meta.lang", "meta.year")
        == [("owls", "en", 1990), ("Eulen", None, None)] * 500
    )
    assert result.rows["row"].to_list() == list(range(1, 1001)) and len(result.batches) > 4
    with pytest.raises(InputError, match=r"Its columns are: 'data', 'meta', .*'data\.text'"):
        load(path)


@pytest.mark.parametrize("format", ["stream", "file"])
def test_an_arrow_file_that_is_cut_off(load, tmp_path, format):
    path = saved_as(format, pa.table({"text": ["owls"] * 100}), tmp_path / "a.arrow")
    path.write_bytes(path.read_bytes()[:-400])
    with pytest.raises(InputError, match="Arrow file is cut off"):
        load(path)
