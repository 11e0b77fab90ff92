"""Which inputs a job reads, and which dataset it publishes under."""

import json

import polars as pl
import pytest

from charlm.errors import InputError
from tests.sources.server import Answer
from tests.support import write_lines, write_records


def words(run):
    return run.read("ngrams_1")["w1"].to_list()


def test_repeated_sources_are_read_in_order(manifest_of, tmp_path, out):
    a, b = write_lines(tmp_path / "a.txt", ["owl"]), write_lines(tmp_path / "b/x.txt", ["vole"])
    manifest = manifest_of("tokenize_corpus", "--corpus", b.parent, "--corpus", a)
    assert manifest["parameters"]["corpus"] == [str(b.parent), str(a)]
    documents = pl.read_parquet(out / "tokens/b-a/current/documents/*.parquet")
    assert documents["source"].to_list() == ["b/x.txt", "a.txt"]


def test_files_of_one_name_stay_apart(build, tmp_path):
    files = [str(write_lines(tmp_path / f"{word}/x.txt", [word])) for word in ("owl", "vole")]
    run = build("ngram_counts", corpus=files, by="source")
    assert run.read("ngrams_1")["w1", "group"].rows() == [("owl", "1/x.txt"), ("vole", "2/x.txt")]
    assert build("keyness", corpus=files[0], reference=files).read("keyness").height == 2


def test_each_of_several_lists_keeps_its_own_rules(build, full_mirror, tmp_path):
    mine = write_lines(tmp_path / "mine.txt", ["St. Owl-on-Sea"])
    run = build("name_sequences", names=["german-cities", str(mine)])
    assert run.manifest.metrics["names"] == 994 + 1


@pytest.mark.parametrize(("flow", "option"), [("generate_text", "--model"), ("keyness", "--by")])
def test_an_option_of_one_value_refuses_two(command, flow, option):
    assert "given twice" in command(flow, option, "a", option, "b", status=2).stderr


@pytest.mark.parametrize(
    ("flow", "option"), [("ngram_model", "corpus"), ("name_sequences", "names")]
)
def test_a_forgotten_source_replaces_nothing(build, tmp_path, out, flow, option):
    mine = build(flow, dataset="prod", **{option: write_lines(tmp_path / "a.txt", ["owl", "bat"])})
    with pytest.raises(InputError, match=f"no --{option} was given"):
        build(flow, dataset="prod")
    assert (mine.path.parents[1] / "current").resolve() == mine.path


def test_the_default_source_may_be_asked_for(build, tmp_path):
    build("tokenize_corpus", dataset="prod", corpus=write_lines(tmp_path / "a.txt", ["owl"]))
    asked = build("tokenize_corpus", dataset="prod", corpus="python-docs")
    assert build("tokenize_corpus", dataset="prod").path == asked.path


def test_another_filter_or_column_is_another_origin(build, tmp_path):
    rows = ["name,other,culture", "Ivan,Ola,ru", "Olga,Kim,ru", "Yuki,Ada,ja", "Ken,Eve,ja"]
    file = write_lines(tmp_path / "f.csv", rows)
    choices = [{"where": ["culture=ru"]}, {"where": ["culture=ja"]}, {"column": "other"}]
    names = [build("name_sequences", names=file, **c).manifest.dataset for c in choices * 2]
    assert names[:3] == names[3:]
    assert len(set(names)) == 3


def test_where_only_narrows_a_built_in_list(build, full_mirror):
    with pytest.raises(InputError, match="no row of german-cities has country=France"):
        build("name_sequences", names="german-cities", where=["country=France"])
    both = build(
        "name_sequences", names="german-cities", where=["country=France", "country=Germany"]
    )
    assert both.manifest.metrics["names"] == 994


@pytest.mark.parametrize("name", ["c.csv", "c.jsonl"])
def test_a_real_column_named_folder_wins(build, tmp_path, name):
    write_lines(tmp_path / "c.csv", ["text,Folder", "owl,inbox", "owl,sent"])
    write_records(tmp_path / "c.jsonl", [{"text": "owl", "folder": f} for f in ("inbox", "sent")])
    run = build("ngram_counts", corpus=tmp_path / name, by="folder")
    assert run.read("ngrams_1")["group"].to_list() == ["inbox", "sent"]


def test_an_unknown_period_is_named(build, tmp_path):
    corpus = write_records(tmp_path / "c.jsonl", [{"text": "owl", "date": "2026-01-01", "a:b": 1}])
    with pytest.raises(InputError, match=":fortnight is no period"):
        build("ngram_counts", corpus=corpus, by="date:fortnight")
    assert words(build("ngram_counts", corpus=corpus, by="a:b")) == ["owl"]


def test_the_encoding_of_prompts_decides_the_rows(build, tmp_path):
    build("ngram_model", corpus=write_lines(tmp_path / "c.txt", ["owl"]))
    (tmp_path / "p.txt").write_bytes(b"\xe4")
    options = {"model": "c", "prompts": tmp_path / "p.txt", "unfiltered": True, "seed": 1}
    runs = [build("generate_text", encoding=e, **options) for e in ("latin-1", "cp1251")]
    assert [run.read("texts")["prompt"][0] for run in runs] == ["ä", "д"]


def test_the_format_version_is_in_the_fingerprint(build, tmp_path, monkeypatch):
    corpus = write_lines(tmp_path / "c.txt", ["owl"])
    first = build("tokenize_corpus", corpus=corpus)
    monkeypatch.setattr("charlm.store.run.FORMAT_VERSION", 99)
    assert build("tokenize_corpus", corpus=corpus).path != first.path


def test_a_secret_in_a_path_is_written_nowhere(build, server, cache, out):
    for path in ("/s/SECRET/news.txt", "/s/SECRET/", "/s/SECRET0123456789", "/SECRET%2Fa.txt"):
        run = build("ngram_model", corpus=server.offer(path, Answer(b"owls hunt")))
        assert run.manifest.origin.startswith("http://127.0.0.1")
    build("report")
    for file in (f for folder in (out, cache) for f in folder.rglob("*") if f.is_file()):
        assert b"SECRET" not in file.read_bytes() + bytes(file), file
    with pytest.raises(InputError, match=r"/gone\.txt") as refusal:
        build("ngram_model", corpus=server.offer("/s/SECRET/gone.txt", Answer(status=404)))
    assert "SECRET" not in str(refusal.value)


def test_a_dataset_of_format_1_stays_with_its_address(build, server, cache, out):
    url = server.offer("/s/SECRET/news.txt", Answer(b"owls hunt"))
    old = build("ngram_model", corpus=url)
    stored = json.loads((old.path / "manifest.json").read_text().replace(old.manifest.origin, url))
    (old.path / "manifest.json").write_text(json.dumps(stored | {"format_version": 1}))
    assert "SECRET" not in build("generate_text", model="news").manifest.to_json()
    assert build("ngram_model", corpus=url, order=2).manifest.dataset == "news"
