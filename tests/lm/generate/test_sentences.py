import os
import random
import re
from pathlib import Path

import pytest

import charlm
from charlm.errors import InputError
from tests.support import FIXTURES, build_flow, write_lines

NOVEL = Path(os.environ.get("CHARLM_MIRROR", ""), "pride-and-prejudice.txt").absolute()
END = r"""[.!?]["')_]*$"""


def words(text):
    return re.findall(r"[^\W_]+", text.lower())


def runs(text, size):
    found = words(text)
    return {" ".join(found[at : at + size]) for at in range(len(found) - size + 1)}


def story(*forms, lines=400):
    """Sentences that share their phrases, so that new ones can be made of them."""
    rng = random.Random(0)
    parts = {
        "who": ["Mr. Ash", "old Beth", "the tall owl", "a grey fox", "my aunt", "young Cole"],
        "did": ["looked at", "went with", "waited for", "spoke to", "ran from", "thought of"],
        "where": ["by the mill", "in the wood", "on the hill", "at the gate", "near the sea"],
    }
    filled = (
        re.sub(r"<(\w+)>", lambda part: rng.choice(parts[part[1]]), rng.choice(forms))
        for _ in range(lines)
    )
    return list(filled)


@pytest.fixture
def write(build, tmp_path):
    def run(lines, **options):
        corpus = write_lines(tmp_path / "story.txt", lines)
        published = build("generate_text", corpus=corpus, **({"count": 40, "seed": 0} | options))
        return published.read("texts")["text"].to_list()

    return run


@pytest.fixture(scope="module")
def novel(tmp_path_factory):
    if not NOVEL.exists():
        pytest.skip(f"needs {NOVEL.name} in CHARLM_MIRROR")
    out = tmp_path_factory.mktemp("novel")
    build_flow("generate_text", corpus=NOVEL, out=out)
    return charlm.load_model(NOVEL.stem, out=out)


def test_the_novel_gives_whole_new_and_different_sentences(novel):
    texts, book = novel.generate(count=2000, seed=0)["text"].to_list(), NOVEL.read_text("utf-8")
    assert len(set(texts)) == 2000
    copied, sentences = runs(book, 11), {tuple(words(own)) for own in re.split(r"[.!?]", book)}
    for text in texts:
        assert re.match(r'["(_]*[A-Z]', text) and re.search(END, text), text
        assert text.count('"') % 2 == text.count("_") % 2 == text.count("(") - text.count(")") == 0
        assert not re.search(r' [,.;:!?]|  |(^| )" | --\w', text), text
        assert not runs(text, 11) & copied
        assert len(runs(text, 4)) == max(0, len(words(text)) - 3), text
    assert not {tuple(words(text)) for text in texts} & sentences
    assert sum('"' in text for text in texts) > 100


@pytest.mark.parametrize("most", [4, 6, 20])
def test_max_overlap_bounds_the_longest_copy(novel, most):
    texts = novel.generate(count=300, max_overlap=most, seed=0)["text"]
    tokens = re.findall(r"[\w'-]+|\S", NOVEL.read_text("utf-8").replace("_", " _ "))

    def copies(size):
        passages = {tuple(tokens[at : at + size]) for at in range(len(tokens))}
        cut = [re.findall(r"[\w'-]+|\S", text) for text in texts]
        found = (tuple(own[at : at + size]) for own in cut for at in range(len(own) - size + 1))
        return sum(run in passages and all(map(str.isalpha, run)) for run in found)

    assert len(texts) == 300
    assert copies(most + 1) == 0 < copies(min(most, 8))


def test_prompts_are_continued_closed_and_kept_in_order(novel):
    prompts = ['"I am', "It was dark.", "Zyzzyva", "She said (and", "", "Mr."]
    rows = novel.generate(prompts, 20, seed=0)
    assert rows["prompt"].to_list() == [prompt for prompt in prompts for _ in range(20)]
    assert rows["text"].n_unique() == 120
    forms = [
        r'"I am.*[.!?]"',
        r'It was dark\. ["(_]*[A-Z].*',
        "Zyzzyva.*",
        r"She said \(and.*\)",
        ".*",
        r"Mr\. .*",
    ]
    for prompt, text in rows.select("prompt", "text").rows():
        assert re.fullmatch(forms[prompts.index(prompt)], text), text
        assert re.search(END, text) and text.count('"') % 2 == 0


def test_a_sentence_has_the_score_of_its_text(novel):
    rows = novel.generate(count=300, seed=1)
    scores = novel.score(rows["tokens"].to_list())["log10_prob"]
    assert rows["log10_prob"].to_list() == pytest.approx(scores.to_list())


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"order": 3},
        {"order": 2},
        {"prune": [0, 0, 1]},
        {"max_ngrams": 30_000},
        {"tokenizer": "whitespace"},
        {"tokenizer": "ascii", "segment": "none", "smoothing": "stupid-backoff"},
    ],
    ids=str,
)
def test_any_model_gives_the_best_that_it_can(novel, build, tmp_path, options):
    corpus = write_lines(tmp_path / "part.txt", [NOVEL.read_text("utf-8")[:250_000]])
    model = charlm.load_model(build("ngram_model", corpus=corpus, **options).path)
    texts = model.generate(count=200, seed=0)["text"].to_list()
    assert len(set(texts)) == 200
    for text in texts:
        assert re.match(r'["(_-]*[A-Z]', text) and re.search(END, text), text
        assert text.count('"') % 2 == 0
        assert not re.search(r"\b(i|darcy|elizabeth|mr)\b|Mrs?\.$", text), text


def test_an_imported_model_gets_its_first_capital_and_its_i(build, tmp_path):
    lines = story("so i <did> <who> <where> .", "the dog and <who> <did> <who> , i think .")
    corpus = write_lines(tmp_path / "c.txt", map(str.lower, lines))
    arpa = (
        build("ngram_model", corpus=corpus, tokenizer="whitespace", arpa=True).path / "model.arpa"
    )
    texts = charlm.load_model(build("ngram_model", from_arpa=arpa).path).generate(seed=0)["text"]
    assert texts.str.contains(r"^(So I|The dog) [a-zI ,.]+[a-z]\.$").sum() == 10


@pytest.mark.parametrize(
    "form",
    [
        "Then <who> <did> <who> : « Look <where> » !",
        "Then <who> <did> <who> - <where> - for $3.50 (or 20%).",
        "Then <who> <did> <who>--<where>--and said, ‘Look <where>.’",
        "Then <who> <did> <who> and said: „Look <where>“.",
        "Then <who> <did> _every_ one of the boys' dogs <where>.",
    ],
)
def test_spacing_and_marks_are_the_corpuss_own(write, form):
    lines = story(form)
    texts = write(lines)
    assert len(set(texts) - set(lines)) == 40
    chunks = {chunk for line in lines for chunk in line.split()}
    glued = {chunk for text in texts for chunk in text.split()} - chunks
    assert all("--" in chunk for chunk in glued), glued


def test_chinese_has_no_spaces(write):
    rng = random.Random(0)
    parts = [
        ["我们", "他们", "老师", "学生"],
        ["今天", "明天", "经常"],
        ["在学校", "在北京", "在家里"],
        ["学习", "讨论", "喜欢"],
        ["历史", "音乐", "数学", "电影"],
    ]
    lines = ["，".join("".join(map(rng.choice, parts)) for _ in "ab") + "。" for _ in range(60)]
    texts = write(lines)
    assert len(set(texts) - set(lines)) == 40
    assert all(re.fullmatch(r"[\w，]+。", text) for text in texts)


def test_titles_need_no_full_stop(write):
    titles = story("How <who> <did> <who> <where>")
    texts = write(titles)
    assert len(set(texts) - set(titles)) == 40
    assert all(re.fullmatch(r"How .* the (mill|wood|hill|gate|sea)", text) for text in texts)


def test_a_corpus_with_nothing_new_is_a_shortfall(command, build, tmp_path):
    corpus = write_lines(tmp_path / "one.txt", ["Owls hunt at night."])
    done = command("generate_text", "--corpus", corpus)
    assert "Found 0 of 10" in done.stderr and "--unfiltered" in done.stderr
    assert re.search("shortfall +10", done.stdout)
    assert "10 short of --count." in (build("report").path / "index.html").read_text("utf-8")


@pytest.mark.parametrize("plain", [{"unfiltered": True}, {"temperature": 0}, {"top_k": 1}])
def test_plain_draws_come_from_the_plain_model(write, plain):
    assert "owls hunt. so do cats." in write(["Owls hunt. So do cats."] * 9, **plain)
    with pytest.raises(InputError, match="--max-overlap has no effect"):
        write(["Owls hunt."], max_overlap=5, **plain)


def test_a_limited_vocabulary_keeps_no_other_word(build, tmp_path):
    corpus = write_lines(tmp_path / "c.txt", ["we saw Ann and Ann"] * 3 + ["we saw Secret"] * 2)
    run = build("ngram_model", corpus=corpus, max_vocabulary=4)
    stored = (run.path / "typography.json").read_text()
    assert "Ann" in stored and "Secret" not in stored


def test_a_model_of_an_earlier_release_writes_sentences():
    texts = charlm.load_model(FIXTURES / "format-1/model/owls").generate(count=2, seed=0)["text"]
    assert texts.str.contains(r"^[A-Z].*[.!?]$").sum() == 2
