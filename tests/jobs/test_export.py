import openpyxl
import polars as pl
import pytest

from charlm.errors import InputError
from charlm.jobs.export import export
from tests.support import write_lines


@pytest.fixture
def folder(tmp_path):
    return write_lines(tmp_path / "c/a.txt", ["owls hunt"]).parent


@pytest.mark.parametrize(
    ("corpus", "target"),
    [
        ("c/a.txt", "./c/a.txt"),
        ("c", "c/a.txt"),
        ("c", "c/deeper/new.txt"),
        ("c/*.txt", "c/new.txt"),
        ("c", "link/new.xlsx"),
        ("links", "c/a.txt"),
        ("c", "out/texts/c/current/new.txt"),
        ("c", "out/.charlm/new.txt"),
    ],
)
def test_an_export_lands_neither_among_inputs_nor_in_a_run(
    build, folder, tmp_path, monkeypatch, out, corpus, target
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "link").symlink_to(folder)
    (tmp_path / "links").mkdir()
    (tmp_path / "links/b.txt").symlink_to(folder / "a.txt")
    with pytest.raises(InputError, match="--export"):
        build("generate_text", corpus=corpus, export=target)
    assert [file.read_text() for file in folder.iterdir()] == ["owls hunt\n"]
    assert not (out / "tokens").exists()


def test_an_export_stays_out_of_another_stores_run(build, folder, tmp_path):
    model = build("ngram_model", corpus=folder, out=tmp_path / "models").path
    with pytest.raises(InputError, match="published runs"):
        build("generate_text", model=model, export=model.parents[1] / "current/x.txt")


def test_an_export_may_lie_beside_what_is_read(build, folder):
    build("generate_text", corpus=folder / "*.txt", export=folder / "texts.xlsx")
    build(
        "generate_text",
        corpus=folder,
        out=folder / "data",
        export=folder / "data/texts.txt",
        unfiltered=True,
    )
    assert len((folder / "data/texts.txt").read_text().splitlines()) == 10


def test_no_cell_is_cut_silently(tmp_path):
    book = tmp_path / "x.xlsx"
    rows = pl.DataFrame({"tokens": [["a"] * 20_000], "text": ["a" * 20_000]})
    with pytest.raises(InputError, match="`tokens` has 39,999 characters in row 1"):
        export(rows, "text", str(book))
    export(rows.with_columns(pl.col("tokens").list.head(16_384)), "text", str(book))
    assert [len(cell.value) for cell in openpyxl.load_workbook(book).active[2]] == [32_767, 20_000]


def test_a_text_file_has_one_line_for_each_row(tmp_path):
    export(pl.DataFrame({"text": ["a\nb", "c"]}), "text", str(tmp_path / "x.txt"))
    assert (tmp_path / "x.txt").read_text() == "a b\nc\n"
