import io
import json
import shutil
from pathlib import Path

import polars as pl
import pytest
import sentencepiece
import tokenizers
from huggingface_hub import hf_hub_download

import charlm
from charlm.errors import DamageError, InputError
from charlm.text import subwords
from tests import oracle
from tests.sources.server import Answer
from tests.support import random_lines, write_lines

TEXTS = [
    "The owl's  two   spaces,\ttab and trailing ones  ",
    "   Leading: naïve cafe\u0301, ﬁeld, ｏｗｌ, 3.50\u00a0€, İstanbul!",
    "我们在北京学习。名前はまだ無い。ฉันกินข้าว　全角",
    "Совы охотятся ночью; می\u200cروم; किताब 👩\u200d🔬👍🏽",
    "<|endoftext|> zero\u200bwidth \u2028 \x7f " + "long " * 700,
]
PLAIN = ["The owl hunts at night.", "The mouse hides, and the owl waits.", "Mice sleep by day."]


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    content = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(TEXTS[:3] + PLAIN + random_lines(0, 300)),
        model_writer=content,
        vocab_size=100,
        character_coverage=1.0,
        minloglevel=2,
    )
    path = tmp_path_factory.mktemp("pieces") / "owls.model"
    path.write_bytes(content.getvalue())
    return path


def published(repository):
    try:
        return Path(hf_hub_download(repository, "tokenizer.json"))
    except OSError:
        pytest.skip(f"needs {repository} from Hugging Face")


@pytest.fixture(params=["openai-community/gpt2", "FacebookAI/xlm-roberta-base", "sentencepiece"])
def file(request):
    is_ours = request.param == "sentencepiece"
    return request.getfixturevalue("trained") if is_ours else published(request.param)


def library(file):
    """Its own ids of a text, and of a piece."""
    if file.suffix == ".model":
        model = sentencepiece.SentencePieceProcessor(model_file=str(file))
        return model.encode, model.piece_to_id
    compiled = tokenizers.Tokenizer.from_file(str(file)).compile()
    return lambda text: compiled.encode(text, add_special_tokens=False).ids, compiled.token_to_id


def test_ids_equal_the_librarys(file, build, tmp_path, segments, monkeypatch):
    monkeypatch.setattr(subwords, "TEXTS_AT_ONCE", 2)
    encode, id_of = library(file)
    run = build("tokenize_corpus", corpus=write_lines(tmp_path / "a.txt", TEXTS), tokenizer=file)
    found = run.read("segments")["tokens"].to_list()
    assert [list(map(id_of, tokens)) for tokens in found] == list(map(encode, TEXTS))
    whole = "\n\n".join(TEXTS)
    (tokens,) = segments(whole, tokenizer=file, segment="document")
    assert list(map(id_of, tokens)) == encode(whole)


def test_a_model_needs_no_other_file(file, build, command, tmp_path, out, segments):
    own, corpus = shutil.copy(file, tmp_path), write_lines(tmp_path / "a.txt", PLAIN)
    run = build("ngram_model", corpus=corpus, tokenizer=own, order=6, arpa=True)
    pieces = segments(*PLAIN, tokenizer=own)
    moved = shutil.copytree(run.path, tmp_path / "moved")
    shutil.rmtree(out)
    Path(own).unlink()

    command("score_text", "--model", moved, "--corpus", corpus)
    scores = pl.read_parquet(out / "scores/*/current/scores/*.parquet")
    plain = oracle.KneserNey(pieces, 6)
    for tokens, score in zip(pieces, scores["log10_prob"], strict=True):
        ended = [*tokens, "</s>"]
        each = pl.Series([plain.probability(t, ended[:at]) for at, t in enumerate(ended)])
        assert score == pytest.approx(each.log10().sum())

    model = charlm.load_model(moved)
    assert model.generate("The mouse", 1, temperature=0)["text"].to_list() == [PLAIN[1]]
    piece, probability = model.next_tokens("The owl")[0]
    assert model.probability(piece, "The owl") == pytest.approx(probability)


def test_an_imported_model_takes_a_file_too(trained, build, tmp_path):
    corpus = write_lines(tmp_path / "a.txt", PLAIN)
    run = build("ngram_model", corpus=corpus, tokenizer=trained, order=6, arpa=True)
    again = build("ngram_model", from_arpa=run.path / "model.arpa", tokenizer=trained)
    samples = charlm.load_model(again.path).generate("The mouse ", 1, temperature=0)
    assert samples["text"].to_list() == [PLAIN[1]]
    (again.path / "tokenizer").unlink()
    with pytest.raises(DamageError, match="tokenizer"):
        charlm.load_model(again.path)


def test_a_file_cannot_cut_or_pad_the_text(tmp_path, segments):
    file = published("openai-community/gpt2")
    cut = {"max_length": 2, "stride": 0, "strategy": "LongestFirst", "direction": "Right"}
    changed = tmp_path / "tokenizer.json"
    changed.write_text(json.dumps(json.loads(file.read_bytes()) | {"truncation": cut}))
    assert segments(*PLAIN, tokenizer=changed) == segments(*PLAIN, tokenizer=file)


def test_text_cannot_make_a_boundary(build, tmp_path):
    corpus = write_lines(tmp_path / "a.txt", ["owls </s> hunt <s>"])
    run = build(
        "tokenize_corpus", corpus=corpus, tokenizer=published("FacebookAI/xlm-roberta-base")
    )
    assert run.manifest.metrics["dropped_markers"] == 2
    assert not run.read("vocabulary")["token"].is_in(["<s>", "</s>"]).any()


def test_a_changed_file_makes_a_new_run(trained, build, tmp_path):
    corpus, file = write_lines(tmp_path / "a.txt", PLAIN), tmp_path / "pieces"
    runs = []
    for content in (trained, trained, published("openai-community/gpt2")):
        shutil.copy(content, file)
        runs.append(build("tokenize_corpus", corpus=corpus, tokenizer=file))
    assert runs[0].path == runs[1].path
    assert runs[2].read("segments")["tokens"][0].to_list()[:2] == ["The", "Ġowl"]


def test_a_downloaded_file_leaves_no_secret(trained, build, tmp_path, server, cache):
    address = server.offer("/hush/owls.model", Answer(trained.read_bytes())) + "?token=hush"
    run = build("ngram_model", corpus=write_lines(tmp_path / "a.txt", PLAIN), tokenizer=address)
    assert "hush" not in run.manifest.to_json()
    assert (run.path / "tokenizer").read_bytes() == trained.read_bytes()


def test_a_damaged_file_is_named(trained, tmp_path, segments):
    (tmp_path / "cut.model").write_bytes(trained.read_bytes()[:333])
    with pytest.raises(InputError, match=r"cut\.model is neither"):
        segments("owls", tokenizer=tmp_path / "cut.model")
