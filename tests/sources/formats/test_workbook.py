import datetime
import zipfile

import openpyxl
import pytest
import xlsxwriter

from charlm.errors import InputError
from charlm.sources import limits


@pytest.fixture
def workbook(tmp_path):
    def write(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            sheet.sheet_state = "hidden" if title == "hidden" else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return write


def test_cells_read_as_they_look(load, workbook):
    day = datetime.date(2024, 1, 2)
    rows = [[], ["Report"], [None, "ID", " Name ", "day"], [None, "007", "NA", day], []]
    path = workbook(one=[*rows, [None, 12, "null"], [None, 1.5, 2024]])
    result = load(path, default_column="name", meta=["day"], batch_bytes=20)
    assert result.columns("row", "id", "text", "day") == [
        (4, "007", "NA", "2024-01-02"),
        (6, "12", "null", None),
        (7, "1.5", "2024", None),
    ]
    assert result.dropped == {"title_rows": 1}


def test_without_a_header_the_first_name_is_a_name(load, workbook):
    path = workbook(hidden=[["x"]], one=[[None, "Anna"], [None, "Nan"]])
    assert load(path, default_column="name").texts == ["Anna", "Nan"]


def test_choosing_a_sheet(load, workbook):
    path = workbook(Cover=[["Made by me"]], Data=[["text"], ["a"]])
    assert load(path, sheet="data").texts == ["a"]
    with pytest.raises(InputError, match="--sheet 'Data'"):
        load(path)
    with pytest.raises(InputError, match="Its sheets are: 'Cover', 'Data'"):
        load(path, sheet="other")


def test_a_cut_off_workbook(load, workbook, save):
    with pytest.raises(InputError, match=r"b\.xlsx.*cut off"):
        load(save("b.xlsx", workbook(one=[["a"]]).read_bytes()[:-40]))


def test_another_office_document(load, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
    with pytest.raises(InputError, match="office document"):
        load(tmp_path / "a.docx")


def test_a_cell_in_the_far_corner(load, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "text")
        sheet.write("XFD1048576", "x")
    with pytest.raises(InputError, match="limit of 50,000,000 cells"):
        load(tmp_path / "a.xlsx")


def test_one_long_string_used_many_times(load, tmp_path, monkeypatch):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["a" * 30_000] * 100)
    assert len(load(tmp_path / "a.xlsx").texts) == 100
    monkeypatch.setattr(limits, "WORKBOOK_BYTES", 1 << 20)
    with pytest.raises(InputError, match="limit of 1 MiB for a workbook"):
        load(tmp_path / "a.xlsx")
