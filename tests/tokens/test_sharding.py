import gzip
import random
from unittest.mock import patch

import pytest

from charlm.errors import InputError
from charlm.text.tokenizers import TOKENIZERS, Tokenizer
from charlm.tokens.shard import Shard
from tests.support import random_lines, rows_by_table, small_parts, write_lines, write_records


@pytest.fixture
def tokenized():
    """The source of every piece that gets tokenized."""
    sources, original = [], Shard.tokenized

    def spy(load, tokenizer):
        sources.extend(piece.batch.rows["source"][0] for piece in load if piece.batch.rows.height)
        return original(load, tokenizer)

    with patch.object(Shard, "tokenized", spy):
        yield sources


def test_tables(build, tmp_path):
    records = [
        {"id": "1e3", "text": "Owls hunt.\n\nMice hide"},
        {"id": "007"},
        {"id": "x", "text": "owls"},
    ]
    run = build("tokenize_corpus", corpus=write_records(tmp_path / "c.jsonl", records))
    assert rows_by_table(run) == {
        "documents": [(0, "c.jsonl", 1, "1e3"), (1, "c.jsonl", 2, "007"), (2, "c.jsonl", 3, "x")],
        "segments": [(0, ["owls", "hunt", "."]), (0, ["mice", "hide"]), (2, ["owls"])],
        "vocabulary": [(".", 1), ("hide", 1), ("hunt", 1), ("mice", 1), ("owls", 2)],
    }
    expected = {"documents": 3, "segments": 3, "tokens": 6, "vocabulary": 5, "missing_text": 1}
    assert expected.items() <= run.manifest.metrics.items()


def test_text_without_tokens_is_refused(build, tmp_path):
    with pytest.raises(InputError, match="no tokens"):
        build("tokenize_corpus", corpus=write_lines(tmp_path / "c.txt", ["?!"]), tokenizer="ascii")


def test_only_new_and_changed_files_are_tokenized_again(build, tmp_path, tokenized):
    corpus = tmp_path / "corpus"
    for n in range(0, 40, 2):
        write_lines(corpus / f"{n:02}.txt", random_lines(n, 5, words=200))
    write_records(corpus / "09.jsonl", [{"id": "a", "text": "a word of its own"}])
    build("tokenize_corpus", corpus=corpus)
    tokenized.clear()

    write_lines(corpus / "05.txt", ["new in the middle", "two documents"])
    write_lines(corpus / "20.txt", ["changed"])
    (corpus / "09.jsonl").unlink()
    run = build("tokenize_corpus", corpus=corpus)

    assert tokenized == ["05.txt", "20.txt"]
    assert (run.manifest.metrics["tokenized_files"], run.manifest.metrics["new_documents"]) == (
        2,
        3,
    )
    assert rows_by_table(run) == rows_by_table(
        build("tokenize_corpus", corpus=corpus, out=tmp_path / "fresh")
    )


def test_an_interrupted_run_resumes_from_its_finished_shards(build, tmp_path, out, tokenized):
    corpus = write_lines(tmp_path / "c.txt", random_lines(0, 300))
    save, saved = Shard.save, []

    def interrupt_the_fourth(shard, folder):
        saved.append(shard)
        if len(saved) > 3:
            raise KeyboardInterrupt
        return save(shard, folder)

    with small_parts():
        fresh = build("tokenize_corpus", corpus=corpus, out=tmp_path / "fresh")
        pieces = len(tokenized)
        with patch.object(Shard, "save", interrupt_the_fourth), pytest.raises(KeyboardInterrupt):
            build("tokenize_corpus", corpus=corpus)
        tokenized.clear()
        resumed = build("tokenize_corpus", corpus=corpus)
    assert len(tokenized) == pieces - 3
    assert rows_by_table(resumed) == rows_by_table(fresh)
    assert not list((out / ".charlm/jobs").iterdir())


@pytest.mark.parametrize(
    "options",
    [{"keep_case": True}, {"tokenizer": "chars"}, {"segment": "sentence"}, {"meta": ["n"]}],
)
def test_no_shard_is_reused_under_other_options(build, tmp_path, options):
    corpus = write_records(tmp_path / "c.jsonl", [{"text": "Owls hunt. Mice hide.", "n": 1}])
    usual = rows_by_table(build("tokenize_corpus", corpus=corpus))
    other = rows_by_table(build("tokenize_corpus", corpus=corpus, **options))
    fresh = build("tokenize_corpus", corpus=corpus, out=tmp_path / "fresh", **options)
    assert usual != other == rows_by_table(fresh)


def test_no_shard_is_reused_once_a_tokenizers_rule_has_changed(build, tmp_path, monkeypatch):
    corpus = write_lines(tmp_path / "c.txt", ["ab"])
    build("tokenize_corpus", corpus=corpus)
    monkeypatch.setitem(TOKENIZERS, "words", Tokenizer("words", "."))
    assert build("tokenize_corpus", corpus=corpus).read("segments").rows() == [(0, ["a", "b"])]


def test_any_history_of_a_folder_gives_the_rows_of_a_fresh_run(build, tmp_path):
    rng, corpus = random.Random(0), tmp_path / "corpus"
    write_lines(corpus / "stays.txt", ["owl"])
    for night in range(8):
        for number in rng.sample(range(6), 3):
            file = write_lines(corpus / f"{number}.txt", random_lines(rng.randrange(4), 30))
            if rng.random() < 0.3:
                file.unlink()
        with small_parts(), patch("charlm.tokens.sharding.LARGEST_JOINED_TOKENS", 400):
            run = build("tokenize_corpus", corpus=corpus)
        fresh = build("tokenize_corpus", corpus=corpus, out=tmp_path / f"fresh-{night}")
        assert rows_by_table(run) == rows_by_table(fresh)


def test_a_column_that_only_some_shards_have_is_null_in_the_others(build, tmp_path):
    write_lines(tmp_path / "c/a.txt", ["owl"] * 200)
    write_records(tmp_path / "c/b.jsonl", [{"id": "x", "text": "owl"}])
    with small_parts():
        run = build("tokenize_corpus", corpus=tmp_path / "c")
    assert len(run.files("documents")) > 1
    assert run.scan("documents").collect()["id"].to_list() == [None] * 200 + ["x"]


def test_compressed_files_that_are_read_side_by_side_keep_their_order(build, tmp_path, monkeypatch):
    monkeypatch.setattr("polars.thread_pool_size", lambda: 3)
    lines = [random_lines(n, 150 if n % 3 else 5) for n in range(8)]
    for n, own in enumerate(lines):
        file = write_lines(tmp_path / "crawl" / f"{n}.txt.gz", own)
        file.write_bytes(gzip.compress(file.read_bytes()))
    with small_parts():
        run = build("tokenize_corpus", corpus=tmp_path / "crawl", memory="8GB")
    assert run.read("segments")["tokens"].list.join(" ").to_list() == [
        x for own in lines for x in own
    ]
    build("ngram_model", corpus=tmp_path / "crawl")
    with small_parts():
        run = build(
            "score_text", model="crawl", corpus=tmp_path / "crawl", memory="8GB", with_text=True
        )
    assert run.read("scores")["text"].to_list() == [x for own in lines for x in own]
