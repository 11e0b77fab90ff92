import polars as pl
import pytest

TABLE = pl.DataFrame(
    {
        "text": ["a", "b", None, "d", "e"],
        "Party": ["Whig", " whig\u200e", "Tory", None, "Côte d’Or"],
        "year": [1840, 1844, 1840, 1840, 1840],
    }
)


@pytest.mark.parametrize("format", ["csv", "ndjson", "parquet"])
@pytest.mark.parametrize(
    ("where", "texts"),
    [
        (["party=WHIG"], ["a", "b"]),
        (["party=Whig", "year=1840"], ["a"]),
        (["party=Whig", "Party=Tory"], ["a", "b", None]),
        (["party="], ["d"]),
        (["party=Co\u0302te  d'Or"], ["e"]),
    ],
)
def test_where(load, tmp_path, format, where, texts):
    path = tmp_path / f"a.{format}"
    getattr(TABLE, f"write_{format}")(path)
    result = load(path, where=where, meta=["year"])
    assert result.texts == texts
    assert result.rows.columns == ["source", "row", "text", "year", "party"]
    assert result.dropped.get("missing_text", 0) == texts.count(None)
    assert result.dropped["excluded_rows"] == 5 - len(texts)


def test_a_built_in_column_stays(load, mirror):
    result = load("brown", where=["genre=humor"])
    assert result.rows["genre"].to_list() == ["humor"] * 9
