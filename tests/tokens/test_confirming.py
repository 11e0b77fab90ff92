import shutil

import pytest

from charlm.errors import InputError
from tests.support import write_lines, write_records


@pytest.fixture(params=["folder", "archive", "several"])
def corpus(request, tmp_path):
    folder = tmp_path / "c"
    write_lines(folder / "a.csv", ["text,year", "owls,1990"])
    write_records(folder / "b.jsonl", [{"text": "mice"}, {"text": "voles", "license": "MIT"}])
    write_lines(folder / "c.txt", ["bats"])
    if request.param == "archive":
        return shutil.make_archive(folder, "zip", folder)
    return folder if request.param == "folder" else sorted(map(str, folder.iterdir()))


@pytest.fixture(params=["tokenize_corpus", "score_text"])
def documents(request, build, corpus):
    def run(**options):
        if request.param == "tokenize_corpus":
            return build("tokenize_corpus", corpus=corpus, **options).read("documents")
        model = build("ngram_model", corpus=corpus, order=1).path
        return build("score_text", corpus=corpus, model=model, **options).read("scores")

    return run


def test_a_column_that_some_files_lack(documents):
    assert documents(meta=["license"])["license"].to_list() == [None, None, "MIT", None]
    assert documents(where=["license=mit"])["row"].to_list() == [2]


@pytest.mark.parametrize("options", [{"meta": ["licence"]}, {"where": ["licence=MIT"]}])
def test_a_column_that_none_has(documents, options):
    with pytest.raises(InputError, match=r"no column 'licence'\. Its columns are: 'text', 'year'"):
        documents(**options)


def test_a_value_that_no_row_has(documents):
    with pytest.raises(InputError, match=r"no row .* has license=GPL\. .*include .*'MIT'"):
        documents(where=["license=GPL"])


def test_where_chooses_from_the_corpus_and_not_from_the_reference(build, tmp_path):
    table = write_lines(tmp_path / "a.csv", ["text,party", "owls owls,a", "mice,b"])
    plain = write_lines(tmp_path / "b.txt", ["voles mice"])
    rows = build("keyness", corpus=table, where=["party=a"], reference=plain).read("keyness")
    assert dict(rows.select("w1", "count").rows()) == {"owls": 2, "mice": 0, "voles": 0}


def test_a_column_is_meant_for_the_tables_among_several_files(command, build, tmp_path):
    table = write_lines(tmp_path / "a.csv", ["body,n", "owls,1"])
    plain = write_lines(tmp_path / "b.txt", ["voles"])
    done = command("tokenize_corpus", "--corpus", table, "--corpus", plain, "--column", "body")
    assert "1 file(s) are no tables" in done.stdout + done.stderr
    for reference in (plain, "python-docs"):
        rows = build("keyness", corpus=table, column="body", reference=reference).read("keyness")
        assert rows.filter(w1="owls")["count"].item() == 1
