import random
import re
import textwrap

import pytest

pytestmark = pytest.mark.usefixtures("either_parser")

WORDS = re.findall(r"\w+", "the a owl hunted over quiet fields while everybody slept and it snowed")


def sentence(draw, shortest=4, longest=25):
    return " ".join(draw.choices(WORDS, k=draw.randint(shortest, longest)))


def novel(paragraphs=40):
    draw = random.Random(1)
    return [
        " ".join(
            sentence(draw).capitalize() + draw.choice(".!?") for _ in range(draw.randint(1, 7))
        )
        for _ in range(paragraphs)
    ]


@pytest.mark.parametrize("batch_bytes", [300, 1 << 20])
@pytest.mark.parametrize("width", [40, 70, 100])
def test_a_wrapped_novel(load, save, width, batch_bytes):
    text = "\n\n".join(textwrap.fill(paragraph, width) for paragraph in novel())
    result = load(save("a.txt", text), batch_bytes=batch_bytes)
    assert (result.texts, result.dropped) == (novel(), {"unwrapped_files": 1})
    lines = ["", *text.split("\n")]
    assert result.rows["row"].to_list() == [at for at in range(1, len(lines)) if not lines[at - 1]]


@pytest.mark.parametrize("batch_bytes", [300, 1 << 20])
def test_paragraphs_marked_only_by_indenting(load, save, batch_bytes):
    text = "\n".join(textwrap.fill(paragraph, 70, initial_indent="   ") for paragraph in novel())
    assert load(save("a.txt", text), batch_bytes=batch_bytes).texts == novel()


def test_paragraphs_marked_only_by_a_short_last_line(load, save):
    clear = [text for text in novel() if len(textwrap.wrap(text, 70)[-1]) < 55]
    text = "\n".join(textwrap.fill(paragraph, 70) for paragraph in clear)
    assert load(save("a.txt", text)).texts == clear


@pytest.mark.parametrize(
    "record",
    [
        lambda draw: sentence(draw, 1, 4),
        lambda draw: sentence(draw, 10, 10),
        lambda draw: sentence(draw, 10, 10) + " .",
        lambda draw: sentence(draw, 9, 11).capitalize() + ".",
        lambda draw: f"2024-01-02 Done. {sentence(draw, 8, 8)}",
        lambda draw: f"{sentence(draw, 1, 6)}. {sentence(draw, 1, 16)}",
    ],
    ids=["short", "one width", "tokenized", "sentences", "log", "chat"],
)
def test_records_are_never_joined(load, save, record):
    draw = random.Random(2)
    records = [record(draw) for _ in range(300)]
    result = load(save("a.txt", "\n".join(records)))
    assert (result.texts, result.dropped) == (records, {})


@pytest.mark.parametrize("batch_bytes", [5000, 1 << 20])
def test_a_long_list_after_wrapped_prose_stays_a_list(load, save, batch_bytes):
    records = [f"item {number}" for number in range(1500)]
    prose = "\n\n".join(textwrap.fill(paragraph, 70) for paragraph in novel(900))
    path = save("a.txt", prose + "\n\n" + "\n".join(records) + "\n\nthe\nend")
    assert load(path, batch_bytes=batch_bytes).texts == [*novel(900), *records, "the end"]


@pytest.mark.parametrize("batch_bytes", [4, 1 << 20])
def test_on_request(load, save, batch_bytes):
    path = save("a.txt", "\n\n\n\n\n\na b \n  c\n \nd\ne")
    assert load(path, unwrap="yes", batch_bytes=batch_bytes).texts == ["a b c", "d e"]
    assert load(path, unwrap="yes", document="file").texts == ["a b c\nd e"]


def test_not_on_request(load, save):
    text = textwrap.fill(" ".join(novel()), 70)
    assert load(save("a.txt", text), unwrap="no").texts == text.split("\n")


def test_a_chinese_or_japanese_sentence_on_each_line(load, save):
    draw = random.Random(3)
    for letters in ("我们在北京学习，", "名前はまだ無い、"):
        lines = ["".join(draw.choices(letters, k=draw.randint(30, 45))) + "。" for _ in range(1000)]
        assert load(save("a.txt", "\n".join(lines))).texts == lines


def test_wrapped_chinese_gains_no_spaces(load, save):
    paragraphs = ["我们在北京学习，他们在上海工作。" * count for count in range(5, 20)]
    text = "\n\n".join(textwrap.fill(paragraph, 35) for paragraph in paragraphs)
    assert load(save("a.txt", text)).texts == paragraphs


@pytest.mark.parametrize("copies", [1, 50])
@pytest.mark.parametrize("last", ["", "."])
def test_chat_lines_of_one_length(load, save, copies, last):
    lines = [
        "hey are you coming to the park later today or not",
        "yeah i think so. just need to finish this one thing",
        "ok cool let me know when you are about to head out",
        "will do. might be a bit late though so do not wait",
        "no worries we will be there until it gets too dark",
        f"great see you there then and bring the good snacks{last}",
    ] * copies
    assert load(save("chat.txt", "\n".join(lines))).texts == lines


def test_a_single_short_paragraph(load, save):
    (paragraph, *_) = (text for text in novel() if len(text) > 350)
    assert load(save("a.txt", textwrap.fill(paragraph, 60))).texts == [paragraph]


@pytest.mark.parametrize("batch_bytes", [7, 1 << 20])
@pytest.mark.parametrize(
    ("wrapped", "whole"),
    [
        ("it fol-\nlows", "it follows"),
        ("it fol\u2010 \n  lows\nnow", "it follows now"),
        ("Wald\u00ad\nkauz", "Waldkauz"),
        ("for self-\ngovernment", "for self-government"),
        ("the Anglo-\nSaxon of 1914-\n1918", "the Anglo-Saxon of 1914-1918"),
        ("to co-operate and co-\noperate", "to co-operate and co-operate"),
        ("cannot can not can-\nnot", "cannot can not cannot"),
        ("barn owl or barn-\nowl", "barn owl or barn-owl"),
        ("Ein-\nund Ausgang", "Ein- und Ausgang"),
        ("a dash -\nand --\nmore", "a dash - and -- more"),
        ("a-b c-d a-\nb c-\nd non-\nzero", "a-b c-d a-b c-d non-zero"),
    ],
)
def test_hyphens_at_the_ends_of_lines(load, save, wrapped, whole, batch_bytes):
    path = save("a.txt", f"{wrapped}\n\nend-\n\nnext")
    assert load(path, unwrap="yes", batch_bytes=batch_bytes).texts == [whole, "end-", "next"]


def test_hyphens_in_a_wrapped_novel(load, save):
    text = "\n\n".join(textwrap.fill(paragraph, 70) for paragraph in novel())
    split = text.replace("\neverybody ", " ev-\nerybody ")
    assert split != text and load(save("a.txt", split)).texts == novel()
