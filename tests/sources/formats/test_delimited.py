import csv
import random

import pytest

from charlm.errors import InputError

pytestmark = pytest.mark.usefixtures("either_parser")


@pytest.mark.parametrize(
    "content",
    [
        'id,name\n007,Nan\n1e3,"NA, null"\n',
        "id;name\r\n007;Nan\r\n1e3;NA, null\r\n",
        "id\tname\n007\tNan\n1e3\tNA, null",
        "id|name\n007|Nan\n1e3|NA, null",
        "sep=;\nid;name\n007;Nan\n1e3;NA, null\n",
        'My list, of 2024, by me\n\nID; Name ;\n;;\n007;Nan;\n\n1e3;"NA, null";\n',
        'id, name\n007, Nan\n1e3, "NA, null"\n',
        'id,name\n007,Nan,\n1e3,"NA, null",\n',
        '"id","name"\n"007","Nan"\n"1e3","NA, null"\n'.encode("utf-16"),
    ],
)
def test_however_it_was_saved(load, save, content):
    result = load(save("a.csv", content), default_column="name")
    assert result.columns("id", "text") == [("007", "Nan"), ("1e3", "NA, null")]


@pytest.mark.parametrize("batch_bytes", [64, 1000, 1 << 20])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_what_the_csv_module_writes(load, tmp_path, separator, batch_bytes):
    draw = random.Random(3)
    texts = [
        "x^" + "".join(draw.choices('aö ,;\t"\n', k=draw.randint(0, 12))) + "." for _ in range(99)
    ]
    with (tmp_path / "a.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("text", "n"), *((t, 1) for t in texts)])
    result = load(tmp_path / "a.csv", batch_bytes=batch_bytes)
    assert result.columns("row", "text") == list(enumerate(texts, 2))


def test_titles_and_missing_text_are_counted(load, save):
    result = load(save("a.csv", "Report\n\nid,text\n1,\n,\n2\n3,c\n"))
    assert result.columns("row", "text") == [(4, None), (6, None), (7, "c")]
    assert result.dropped == {"title_rows": 1, "missing_text": 2}


@pytest.mark.parametrize("header", ["", "name\n"])
@pytest.mark.parametrize("second", ["Washington, D.C.", '"Washington, D.C."'])
def test_one_column(load, save, header, second):
    path = save("a.csv", f'{header}Anna\n{second}\n"Big" Jim\n')
    assert load(path, default_column="name").texts == ["Anna", "Washington, D.C.", '"Big" Jim']


def test_one_filled_column_among_empty_ones(load, save):
    assert load(save("a.csv", ";Anna;\n;Bo;\n"), default_column="name").texts == ["Anna", "Bo"]


def test_tabs_without_quoting(load, save):
    texts = ['"Hello" she said', '"Open', 'shut"', '"whole"']
    assert load(save("a.tsv", "text\tn\n" + "".join(f"{t}\t1\n" for t in texts))).texts == texts


def test_a_stray_quotation_mark_inside_a_cell(load, save):
    path = save("a.csv", 'id,text\n1,a 5" disk\n2,b\n3,a 3" disk\n')
    assert load(path).texts == ['a 5" disk', "b", 'a 3" disk']


def test_a_spreadsheet_saved_as_text(load, save):
    path = save("a.txt", "name\tcountry\r\nKöln\tDE\r\n".encode("utf-16"))
    assert load(path, default_column="name").texts == ["Köln"]


@pytest.mark.parametrize("batch_bytes", [8, 1 << 20])
@pytest.mark.parametrize("row", [b"2,b, and more", b'2,"never closed', b"2,K\xf6ln"])
def test_a_broken_row(load, save, row, batch_bytes):
    path = save("a.csv", b'id,text\n1,"a\nb"\n' + row + b'\n3,"c"\n4,d\n')
    with pytest.raises(InputError, match=r"a\.csv, line 4: "):
        load(path, batch_bytes=batch_bytes)
    result = load(path, skip_bad=True, batch_bytes=batch_bytes)
    assert result.columns("row", "text") == [(2, "a\nb"), (4, "c"), (5, "d")]
    assert result.dropped == {"bad_rows": 1}


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("Title\nid;body\n1;a\n2;b\n", {}, "no column 'text'. Its columns are: 'id', 'body'"),
        ("text\na\n", {"column": "txet"}, "no column 'txet'. Its columns are: 'text'"),
        ("id,text\n1,a\n", {"meta": ["year"]}, "no column 'year'"),
        ("text,text\na,b\n", {}, "2 columns named 'text'"),
        ("```csv\ntext\na\n```\n", {}, "Markdown"),
    ],
)
def test_refusals(load, save, content, options, message):
    with pytest.raises(InputError, match=message):
        load(save("a.csv", content), **options)


@pytest.mark.parametrize("above", [0, 30_000])
@pytest.mark.parametrize("between", [0, 500])
@pytest.mark.parametrize("layout", ["{id}\t{text}", "{text}\t{id}"])
def test_stray_quotation_marks_swallow_no_rows(load, save, layout, between, above):
    texts = [*["Plain words"] * above, '"Owls hunt', *["and more"] * between, 'voles dig"', "End"]
    rows = [layout.format(id=n, text=text) for n, text in enumerate(texts)]
    path = save("a.tsv", "\n".join([layout.format(id="id", text="text"), *rows]))
    assert load(path, batch_bytes=100_000).columns("row", "text") == list(enumerate(texts, 2))


def test_a_quoted_cell_of_a_tsv_still_holds_lines(load, save):
    path = save("a.tsv", 'id\ttext\n1\t"Owls\nhunt"\n2\t"if a:\n\tb"\n')
    assert load(path).texts == ["Owls\nhunt", "if a:\n\tb"]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.txt"])
@pytest.mark.parametrize("header", ["", "\n", "n,text,label\n"])
def test_columns_by_position(load, save, name, header):
    result = load(save(name, f"{header}2,owls,a\n3,mice,b\n"), column="2", meta=["3"])
    assert result.columns("text", "3") == [("owls", "a"), ("mice", "b")]


def test_a_number_that_names_a_column_is_no_position(load, save):
    assert load(save("a.csv", ",0,1\n0,a,owls\n"), column="1").texts == ["owls"]
    assert load(save("a.csv", "id,2024\n0,owls\n"), column="2024").texts == ["owls"]


def test_a_tables_text_is_unwrapped_on_request(load, save):
    path = save("a.csv", 'text,n\n"Owls hunt\nand it fol-\nlows.\n\nMice\nhide.",1\n,2\n')
    result = load(path, unwrap="yes")
    assert result.texts == ["Owls hunt and it follows.\nMice hide.", None]
    assert result.dropped["unwrapped_files"] == 1
    assert load(path).texts[0].count("\n") == 5
