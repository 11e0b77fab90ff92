import json

import pytest

from charlm.errors import InputError

pytestmark = pytest.mark.usefixtures("either_parser")


def test_rows_without_text_are_counted_documents(load, save):
    result = load(save("a.jsonl", '{"n":1}\n\n{"Text":"a\\r\\nb"}\n{"Text":null}\n'))
    assert result.columns("row", "text") == [(1, None), (3, "a\nb"), (4, None)]
    assert result.dropped == {"missing_text": 2}


def test_ids_keep_their_spelling(load, save):
    spelt = ['"007"', '"1e3"', "1e3", "1.50", "-0", "-0.10", "7", "1234567890" * 3, "true"]
    path = save("a.jsonl", "".join(f'{{"id": {value}, "text": "NA"}}\n' for value in spelt))
    assert load(path).columns("id", "text") == [(value.strip('"'), "NA") for value in spelt]


def test_text_that_looks_like_a_key_is_left_alone(load, save):
    text = 'she wrote "id": 1.50'
    path = save("a.jsonl", json.dumps({"id": 2.5, "text": text}))
    assert load(path).columns("id", "text") == [("2.5", text)]


def test_carried_columns(load, save):
    row = {"body": "a", "source": "web", "text": "title", "tags": ["x", 1], "other": 1}
    result = load(save("a.jsonl", json.dumps(row)), column="body", meta=["source", "text", "tags"])
    assert result.rows.to_dicts() == [
        {"source": "a.jsonl", "row": 1, "text": "a"}
        | {"meta_source": "web", "meta_text": "title", "tags": '["x", 1]'}
    ]


def test_an_id_that_first_appears_late(load, save):
    path = save("a.jsonl", '{"text":"a"}\n{"text":"b","id":5}\n')
    assert load(path).rows["id"].to_list() == [None, "5"]


def test_the_only_key_is_the_text(load, save):
    assert load(save("a.jsonl", '{"body":"a"}\n{"body":"b"}')).texts == ["a", "b"]


def test_known_by_its_content_without_a_suffix(load, save):
    assert load(save("export", '{"text":"a"}\n')).texts == ["a"]


def test_what_careless_writers_leave(load, save):
    path = save("a.jsonl", '{"text":"cut \\ud83d"}\n')
    assert load(path).texts == ["cut \ufffd"]
    assert load(save("b.jsonl", '{"text":NaN}\n\ufeff{"text":"a"}')).texts == [None, "a"]


@pytest.mark.parametrize(
    "line",
    [
        b'{"text": "b',
        b"[1]",
        b'{"text":["a"]}',
        b'{"text":"a"} {}',
        b'{"text":"\xff"}',
        b"[" * 9999,
    ],
    ids=["cut", "array", "list as text", "two objects", "undecodable", "deep"],
)
def test_a_broken_line(load, save, line):
    path = save("a.jsonl", b'{"text":"a"}\n' + line + b'\n{"text":"c"}\n')
    with pytest.raises(InputError, match=r"a\.jsonl, line 2: "):
        load(path)
    result = load(path, skip_bad=True)
    assert (result.columns("row", "text"), result.dropped) == (
        [(1, "a"), (3, "c")],
        {"bad_rows": 1},
    )


def test_no_such_column(load, save):
    with pytest.raises(InputError, match=r"Its columns are: 'id', 'data', 'data\.text'"):
        load(save("a.jsonl", '{"id":1,"data":{"text":"a"}}'))


def test_nested_fields(load, save):
    lines = [
        '{"data": {"text": "owls"}, "meta": {"lang": "en", "n": 1.50}, "a.b": "dotted"}',
        '{"data": {"text": "Eulen", "more": [1]}, "meta": null}',
        '{"data": {}, "meta": "none"}',
    ]
    for count in (2, 3):
        path = save("a.jsonl", "\n".join(lines[:count]))
        result = load(path, column="data.text", meta=["meta.lang", "meta.n", "a.b"])
        expected = [("owls", "en", "1.50", "dotted"), ("Eulen", None, None, None), (None,) * 4]
        assert result.columns("text", "meta.lang", "meta.n", "a.b") == expected[:count]


def test_an_object_is_carried_beside_its_field(load, save):
    result = load(save("a.jsonl", '{"text":"a","m":{"n":1}}'), meta=["m", "m.n"])
    assert result.columns("m", "m.n") == [('{"n": 1}', "1")]


@pytest.mark.parametrize("field", ["license", "meta.license"])
def test_a_field_that_early_rows_lack(load, save, field):
    late = '{"text": "b", "license": "MIT", "meta": {"license": "MIT"}}'
    result = load(save("a.jsonl", '{"text": "a"}\n' * 30_000 + late), meta=[field])
    assert result.rows[field].to_list() == [None] * 30_000 + ["MIT"]


@pytest.mark.parametrize("options", [{}, {"column": "text"}])
@pytest.mark.parametrize("name", ["posts.txt", "posts.json", "posts"])
def test_under_another_name(load, save, name, options):
    result = load(save(name, '{"text": "owls"}\n\n{"text": "mice"}\n'), **options)
    assert result.columns("row", "text") == [(1, "owls"), (3, "mice")]
