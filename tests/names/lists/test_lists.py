import json

import polars as pl
import pytest
from xlsxwriter import Workbook

from charlm.errors import InputError


@pytest.fixture
def listed(build, tmp_path):
    def run(content, name="list.txt", **options):
        (tmp_path / name).write_bytes(content.encode())
        return build("name_sequences", names=tmp_path / name, **options)

    return run


def names_of(run):
    return run.read("names")["name"].to_list()


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("german-cities", (1055, 998, 994, 6342)),
        ("us-cities", (2699, 2682, 2349, 17326)),
        ("pokemon", (819, 814, 716, 3569)),
    ],
)
def test_counts_of_the_built_in_lists(build, full_mirror, names, expected):
    run = build("name_sequences", names=names, architecture="window")
    metrics = run.manifest.metrics
    assert (
        tuple(metrics[m] for m in ("names_read", "names_accepted", "names", "sequences"))
        == expected
    )
    assert run.read("rejected").height == expected[0] - expected[1]
    assert build("name_sequences", names=names).manifest.metrics["sequences"] == expected[2]


def test_a_small_country_gets_its_towns(build):
    names = names_of(build("name_sequences", names="cities:lu"))
    assert "Luxembourg" in names
    assert len(names) > 100


def test_an_unknown_country_is_refused(build):
    with pytest.raises(InputError, match="cities:UK: no country"):
        build("name_sequences", names="cities:UK")


def test_spacing_case_and_composition_do_not_make_a_new_name(listed):
    run = listed("\ufeffKöln\r\n  KO\u0308LN \r\n\r\nBad\u00a0 Ems\r\nbad ems\r\nNan\r\n007")
    assert run.read("names").select("name", "count").rows() == [
        ("Köln", 2),
        ("Bad Ems", 2),
        ("Nan", 1),
        ("007", 1),
    ]


def test_both_apostrophes_are_one(listed):
    assert listed("St. John’s\nSt. John's\nUlm").read("names")["count"].to_list() == [2, 1]


def test_a_sheet_without_a_header_starts_with_a_name(build, tmp_path):
    with Workbook(tmp_path / "list.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["Ada", "Bo", "Cy"])
    assert names_of(build("name_sequences", names=tmp_path / "list.xlsx")) == ["Ada", "Bo", "Cy"]


def test_where_keeps_any_given_value_of_every_given_column(listed):
    table = "Name;Land;Size\nAda;DE;s\nBo;fr;s\nCy;IT;s\nDi;DE;l\n"
    run = listed(table, "list.csv", where=["land=DE", "Land=FR", "size=s"])
    assert names_of(run) == ["Ada", "Bo"]
    with pytest.raises(InputError, match=r"land=ES.*'DE', 'fr', 'IT'"):
        listed(table, "list.csv", where=["land=ES"])


@pytest.mark.parametrize("drop_chars", ["-]X", "- ] x"])
def test_rejected_names_have_their_reason(listed, drop_chars):
    run = listed("Ada\nA-B\nBo Bo\nMax\nbell\x07\n", drop_chars=drop_chars)
    assert names_of(run) == ["Ada", "Bo Bo"]
    assert run.read("rejected").drop("source").rows() == [
        (2, "A-B", "holds '-'"),
        (4, "Max", "holds 'x'"),
        (5, "bell\x07", "holds a control character"),
    ]


def test_limits_are_named(listed):
    with pytest.raises(InputError, match=r"list.txt, row 2: .* 101 .* limit is 100"):
        listed(f"Ada\n{'a' * 101}\n")
    with pytest.raises(InputError, match="has 1 different usable names"):
        listed("Ada\nADA\n")


def test_sequences_by_hand(listed):
    a, b, c, end = 4, 5, 6, 2
    whole = listed("Abca\nB\nabca\n").read("sequences")
    assert whole.select("name", "ids").rows() == [("abca", [a, b, c, a]), ("b", [b])]
    windows = listed("Abca\nB\nabca\n", architecture="window", window=3).read("sequences")
    abca = [([a, b, c], 3, a), ([b, c, a], 4, end)]
    assert windows.select("ids", "length", "next").rows() == [*abca, *abca, ([b, end, end], 1, end)]


def test_the_split_does_not_depend_on_the_order(listed):
    names = [f"name{number}" for number in range(200)]
    held = [
        set(listed("\n".join(order)).read("names").filter(pl.col("split") == "validation")["name"])
        for order in (names, names[::-1])
    ]
    assert held[0] == held[1]
    assert len(held[0]) == 20


@pytest.mark.parametrize("name", ["list.txt", "list.csv"])
@pytest.mark.parametrize("line", ["{},F,70", "{}\t70", "{};1", "{}, 70"])
def test_a_list_with_figures_and_no_header(listed, name, line):
    content = "\n".join(map(line.format, ["Alda", "Bo", "Cy"]))
    with pytest.raises(InputError, match="--column 1"):
        listed(content, name)
    assert names_of(listed(content, name, column="1")) == ["Alda", "Bo", "Cy"]


def test_a_comma_inside_names_is_no_table(listed):
    assert names_of(listed("Smith, Ann\nOwl, Bo")) == ["Smith, Ann", "Owl, Bo"]
    assert names_of(listed("name\nA,1\n# B", format="text")) == ["name", "A,1", "# B"]


@pytest.mark.parametrize("name", ["list.txt", "list.csv"])
@pytest.mark.parametrize("heading", ["first_name", "City Name", "Names:", "name", "FirstName"])
def test_a_heading_is_no_name(listed, name, heading):
    assert names_of(listed(f"{heading}\nAlda\nCity\nNo Name", name)) == ["Alda", "City", "No Name"]


def test_nor_is_a_title_above_a_heading(listed):
    assert names_of(listed("Our report\n\nfirst_name\nAlda\nBo", "list.csv")) == ["Alda", "Bo"]
    assert names_of(listed("\n\nCity\nAlda\nBo")) == ["Alda", "Bo"]


def test_a_first_name_is_no_heading(listed):
    assert names_of(listed("No Name\nAlda")) == ["No Name", "Alda"]
    assert names_of(listed("name\nCity\nAlda", "list.csv")) == ["City", "Alda"]
    assert names_of(listed('["City", "# 1"]', "list.json")) == ["City", "# 1"]


def test_comments_and_invisible_marks(listed):
    run = listed("# A list of names\n#\nfirst_name\nAlda\nAlda\u200e\n  ## More\n#1 Fan")
    assert run.read("names").select("name", "count").rows() == [("Alda", 2), ("#1 Fan", 1)]
    assert run.manifest.metrics["title_rows"] == 4


@pytest.mark.parametrize(
    "document",
    [
        {"description": "Some", "names": ["Alda", "Bo"], "sources": ["a book"]},
        {"name": "Norse gods", "gods": ["Alda", "Bo"]},
        {"name": "Mine", "people": [{"name": "Alda"}, {"name": "Bo"}]},
    ],
)
def test_a_list_in_json(listed, document):
    assert names_of(listed(json.dumps(document, indent=2), "list.json")) == ["Alda", "Bo"]
