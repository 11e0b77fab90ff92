import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from charlm.errors import InputError
from charlm.sources import limits
from charlm.sources.formats import json_documents

RECORDS = [{"text": "owls hunt", "lang": "en"}, {"text": "Mäuse\nruhen", "lang": "de"}]


@pytest.fixture(params=["small", "streamed"])
def either_size(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(json_documents, "_SEEN_WHOLE", 0)


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("name", ["a.json", "a.txt"])
@pytest.mark.parametrize(
    ("document", "column"),
    [
        (RECORDS, None),
        ({"version": 1, "tags": ["a"], "data": RECORDS, "next": {"page": [2]}}, None),
        ({"response": {"docs": RECORDS}}, None),
        ({"train": RECORDS[:1], "test": RECORDS[1:]}, "text"),
        ({"data": RECORDS, "other": [{"text": "no"}]}, "data.text"),
        ([{"data": record} for record in RECORDS], "data.text"),
    ],
)
def test_records_wherever_they_lie(load, save, either_size, document, column, name, indent):
    path, lang = save(name, json.dumps(document, indent=indent)), (column or "text")[:-4] + "lang"
    result = load(path, column=column, meta=[lang], batch_bytes=8)
    assert result.columns("row", "text", lang) == [
        (n, *r.values()) for n, r in enumerate(RECORDS, 1)
    ]


@pytest.mark.parametrize(
    ("document", "column"),
    [
        (["a", "b"], None),
        ({"description": "…", "lines": ["a", "b"]}, None),
        ({"texts": ["a", "b"], "sources": ["c"]}, None),
        ({"good": ["a", "b"], "bad": ["c"]}, "good"),
        ([{"body": "a"}, {"body": "b"}], None),
    ],
)
def test_plain_lists(load, save, document, column):
    assert load(save("a.json", json.dumps(document, indent=1)), column=column).texts == ["a", "b"]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_objects_one_after_another_are_records(load, save, name):
    posts = [{"tags": [{"text": "tag"}], "text": text} for text in ("a", None)]
    assert load(save(name, "\n".join(json.dumps(p, indent=2) for p in posts))).texts == ["a", None]


def test_one_long_record(load, save, either_size):
    path = save("a.json", json.dumps({"id": 7, "tags": ["a"], "text": "owls " * 100_000}, indent=1))
    assert load(path, batch_bytes=1000).columns("id", "text") == [("7", "owls " * 100_000)]


values = st.recursive(st.none() | st.booleans() | st.integers() | st.floats() | st.text(), st.lists)
records = st.lists(st.fixed_dictionaries({"text": st.none() | st.text(), "m": values}), min_size=1)


@given(records, st.sampled_from([None, 0, 3]), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_an_array_reads_as_its_lines_do(load, tmp_path_factory, records, indent, encoding):
    folder = tmp_path_factory.getbasetemp()
    text = json.dumps(records, indent=indent, ensure_ascii=False).replace("\n", "\r\n")
    (folder / "a.json").write_bytes(text.encode(encoding))
    (folder / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    array, lines = (load(folder / n, meta=["m"], batch_bytes=5) for n in ("a.json", "a.jsonl"))
    assert array.columns("row", "text", "m") == lines.columns("row", "text", "m")


def test_numbers_keep_their_spelling_across_any_cut(load, save, monkeypatch):
    monkeypatch.setattr("charlm.sources.formats.jsonl.SAMPLE_BYTES", 1)
    numbers = ["1e3", "-0.50", "7" * 5000, "12.5E+10"]
    assert load(save("a.json", f"[{','.join(numbers)}]"), batch_bytes=4).texts == numbers


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[\n{"text": "a"},\n{"text": "b"},\n]', "line 4: not valid JSON"),
        ('[\n{"text": "a"}\n{"text": "b"}]', "line 3: .*expecting ',' or ']'"),
        ('[{"text": "a"}, {"text": "b', "unterminated string"),
        ('{"data": [{"text": "a"}]', "not valid JSON"),
        ('[{"text": "a"}, {"text": ["b"]}]', "record 2: 'text' holds a list"),
        ('{\n"male": ["a"], "female": ["b"]}', "Its columns are: 'male', 'female'"),
        ('{\n"body": "A long article.", "tags": ["a"]}', "Its columns are: 'body', 'tags'"),
        ('[1, "a"]\n[2, "b"]', "several arrays"),
        ("[" * 200_000, "nested too deeply"),
        (b'["K\xf6ln"]', "--encoding"),
    ],
    ids=range(10),
)
def test_faults_are_named(load, save, content, message):
    with pytest.raises(InputError, match=message):
        load(save("a.json", content))


def test_only_a_record_has_to_be_within_the_limit(load, save, monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 300_000)
    monkeypatch.setattr(json_documents, "_SEEN_WHOLE", 100_000)
    many = save("a.json", json.dumps({"data": RECORDS * 20_000}))
    assert len(load(many, batch_bytes=10_000).texts) == 40_000
    with pytest.raises(InputError, match="longer than the limit"):
        load(save("b.json", json.dumps(["a" * 2_000_000])), batch_bytes=10_000)
