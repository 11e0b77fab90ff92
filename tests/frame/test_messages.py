"""What a user is told after a likely slip, and when a job has found nothing."""

import shutil

import pytest

from charlm.errors import InputError
from charlm.frame.summary import summary
from tests.support import FIXTURES, result_of, write_lines


@pytest.fixture
def speeches(tmp_path):
    return write_lines(tmp_path / "s.csv", ["date,text", "1990,owls hunt", "2000,owls fly"])


@pytest.mark.parametrize(
    ("options", "ending"),
    [
        ({"by": "party"}, "Its columns are: 'date', 'text'."),
        ({"where": ["party=a"]}, "Its columns are: 'date', 'text'."),
        ({"by": "decade"}, "as in --by date:decade."),
        ({"column": "speech"}, "as in --column 1."),
        ({"min_count": "10k"}, "give a whole number in digits, not '10k'."),
    ],
)
def test_the_advice_fits_the_option(build, speeches, options, ending):
    with pytest.raises(InputError) as refusal:
        build("ngram_counts", corpus=speeches, **options)
    assert str(refusal.value).endswith(ending)


def test_a_text_in_place_of_a_model_is_told_how_to_become_one(build, speeches):
    with pytest.raises(InputError, match=r"is a file, not a model.*ngram_model --corpus"):
        build("filter_text", model=speeches, corpus=speeches)


def test_a_summary_has_no_matches_its_export_and_the_answer_that_it_replaces(speeches, out):
    def told(phrase, **options):
        return summary(
            result_of("find_phrases", corpus=speeches, out=out, phrase=[phrase], **options)
        )

    first, second = told("owls"), told("mice", export=out.with_name("m.csv"))
    assert "replaces" not in first + told("fly", dataset="s")
    assert "replaces a run with another --phrase" in second
    assert ["matches", "0"] in map(str.split, second.splitlines())
    assert second.endswith("m.csv")


def test_a_trained_model_does_not_pass_over_where(build):
    with pytest.raises(InputError, match="For --where, give --names"):
        build("generate_names", model=FIXTURES / "format-3/name_model/groups", where=["a=b"])


def test_an_export_never_overwrites_what_the_model_was_made_from(build, speeches):
    before = shutil.copy(speeches, speeches.with_name("before"))
    build("ngram_model", corpus=speeches)
    with pytest.raises(InputError, match="s was made from"):
        build("generate_text", model="s", export=speeches)
    assert speeches.read_bytes() == before.read_bytes()


def test_an_export_never_overwrites_a_file_of_the_models_folder(build, speeches, tmp_path):
    (tmp_path / "folder").mkdir()
    inside = shutil.copy(speeches, tmp_path / "folder")
    build("ngram_model", corpus=tmp_path / "folder")
    with pytest.raises(InputError, match="folder was made from"):
        build("generate_text", model="folder", export=inside)


def test_a_text_that_begins_like_json_is_told_of_the_format_option(build, tmp_path):
    for name in ("notes.txt", "notes.json"):
        (tmp_path / name).write_text('{"text": "an example"}\n{"text": and so on\n')
        with pytest.raises(InputError, match="not valid JSON") as refusal:
            build("tokenize_corpus", corpus=tmp_path / name)
        assert ("--format text" in str(refusal.value)) == (name == "notes.txt")
