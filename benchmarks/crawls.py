"""Crawls with known junk, made by program from real text. Each record has its `kind`.

The `tuning` crawls chose the rules' thresholds. The `test` crawls share no text with them.
"""

import base64
import json
import math
import os
import random
import re
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from icu4py.breakers import WordBreaker
from selectolax.lexbor import LexborHTMLParser

from benchmarks import inputs
from benchmarks.inputs import made_once, texts

OF_EACH_KIND = 300
MIRROR = Path(os.environ.get("CHARLM_MIRROR", "."))
UNSPACED = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")


def paragraphs(package, pattern, selector="p, div.para", unspaced=False):
    """Whole sentences of running text. Translations leave some in English, which are left out."""
    pages = (LexborHTMLParser(page).css(selector) for page in texts(package, pattern))
    found = dict.fromkeys(" ".join(node.text().split()) for nodes in pages for node in nodes)
    prose = [text for text in found if re.search("[.!?。！？]$", text)]
    if unspaced:
        return [text for text in prose if len(UNSPACED.findall(text)) > max(15, len(text) / 3)]
    return [text for text in prose if len(text) > 60]


def handbook(language, **options):
    return paragraphs("debian-handbook", f"**/html/{language}/*.html", **options)


def translated(language):
    """The handbook's paragraphs that are in this language, and not still in English."""
    openings = {text[:30] for text in handbook("en-US")}
    return [text for text in handbook(language) if text[:30] not in openings]


def novel():
    parts = (MIRROR / "pride-and-prejudice.txt").read_text("utf-8").split("\n\n")
    return [" ".join(part.split()) for part in parts if part.strip()]


def speeches():
    whole = pl.read_csv(MIRROR / "state-of-the-union.csv.gz")["text"]
    return [line.strip() for text in whole for line in text.split("\n") if 60 < len(line) < 3000]


def sayings():
    """Hard-wrapped, and with their attributions, as they stand."""
    names = ["education", "law", "people", "politics", "science", "wisdom", "work", "humorists"]
    files = (text for name in names for text in texts("fortunes", f"**/fortunes/{name}"))
    return [saying for text in files for saying in text.split("\n%\n")]


@dataclass
class Junk:
    """Each method makes one document of its kind, of about so many words."""

    rng: random.Random
    prose: list[str]
    foreign: list[str]
    other_script: list[str]
    code: list[str]

    def __post_init__(self):
        self.gap = "" if UNSPACED.search(self.prose[0]) else " "
        self.stock = [word for _ in range(60) for word in self.words(500) if word.isalpha()]
        self.vocabulary = sorted(set(self.stock))

    def words(self, size):
        text = passage(self.rng, self.prose, size)
        return text.split() if self.gap else [w for w in WordBreaker(text, "") if w.strip()]

    def phrase(self, low, high):
        return self.gap.join(self.rng.choices(self.vocabulary, k=self.rng.randint(low, high)))

    def numbers(self, size):
        cells = (f"{self.rng.uniform(0, 9999):.{self.rng.randrange(3)}f}" for _ in range(size))
        return self.rng.choice([" ", ", ", "\n"]).join(cells)

    def tables(self, size):
        rows = (f"{self.phrase(1, 2)} | {self.numbers(4)}" for _ in range(size // 5))
        return "\n".join(" ".join(row.split()) for row in rows)

    def repeated_sentences(self, size):
        sentence = self.gap.join(self.words(40)[: self.rng.randint(6, 20)])
        return self.rng.choice([" ", "\n"]).join([sentence] * max(3, size // 12))

    def templates(self, size):
        frame = self.words(40)[:14]
        filled = ([*frame[:7], self.phrase(1, 2), *frame[7:]] for _ in range(max(4, size // 15)))
        return "\n".join(map(self.gap.join, filled))

    def shuffled_words(self, size):
        words = self.words(size)
        return self.gap.join(self.rng.sample(words, len(words)))

    def keywords(self, size):
        return self.rng.choice([" ", ", "]).join(self.phrase(1, 3) for _ in range(size // 2))

    def menus(self, size):
        items = (self.phrase(1, 3).title() for _ in range(size // 2))
        return self.rng.choice(["\n", " | ", " » "]).join(items)

    def word_lists(self, size):
        first = self.rng.randrange(len(self.vocabulary) - size)
        return self.rng.choice(" \n").join(self.vocabulary[first : first + size])

    def blobs(self, size):
        data = self.rng.randbytes(4 * size)
        blob = self.rng.choice([base64.b64encode, base64.encodebytes, base64.b16encode])(data)
        return f"{self.gap.join(self.words(40)[:25])}\n{blob.decode()}"

    def random_letters(self, size):
        letters = "".join(self.stock[:2000])
        words = (self.rng.choices(letters, k=self.rng.randint(2, 9)) for _ in range(size))
        return self.gap.join(map("".join, words))

    def wrong_encoding(self, size):
        text = passage(self.rng, self.other_script if self.gap else self.prose, size)
        return text.encode().decode("cp1252", errors="replace")

    def links(self, size):
        paths = ("/".join(self.rng.choices(self.vocabulary, k=3)) for _ in range(size // 4))
        return "\n".join(f"https://www.example.com/{path}.html" for path in paths)

    def logs(self, size):
        def line():
            time = ":".join(f"{self.rng.randrange(24):02}" for _ in range(3))
            level = self.rng.choice(["INFO", "WARN", "DEBUG"])
            return f"2024-03-{self.rng.randint(10, 28)} {time} {level} {self.phrase(2, 6)}"

        return "\n".join(line() for _ in range(size // 6))

    def markup(self, size):
        tags = self.rng.choices(["div", "span", "li", "td", "option"], k=size // 4)
        return "".join(f'<{t} class="{self.phrase(1, 2)}">{self.phrase(1, 3)}</{t}>' for t in tags)

    def source_code(self, size):
        return passage(self.rng, self.code, size)

    def other_language(self, size):
        return passage(self.rng, self.foreign, size)

    def another_script(self, size):
        return passage(self.rng, self.other_script, size)

    def fragments(self, size):
        return self.gap.join(self.words(40)[: self.rng.randint(1, 10)])


JUNK = [
    *("numbers", "tables", "repeated_sentences", "templates", "shuffled_words", "keywords"),
    *("menus", "word_lists", "blobs", "random_letters", "wrong_encoding", "links", "logs"),
    *("markup", "source_code", "other_language", "another_script", "fragments"),
]


def passage(rng, lines, size):
    """Consecutive lines or paragraphs, until they hold so many words."""
    at, found, words = rng.randrange(len(lines)), [], 0
    while words < size:
        found.append(lines[(at + len(found)) % len(lines)])
        words += len(UNSPACED.sub(" ", found[-1]).split()) + len(UNSPACED.findall(found[-1])) / 1.7
    return "\n".join(found)


def code_lines(package, pattern, comment):
    pages = texts(package, pattern)
    if pattern.endswith("html"):
        pages = (node.text() for page in pages for node in LexborHTMLParser(page).css("pre"))
    lines = (line for page in pages for line in page.split("\n"))
    return [line for line in lines if not line.lstrip().startswith(comment)]


def crawl(name, good, foreign, other_script, code):
    """Documents have 40 to 800 words, evenly on a logarithmic scale."""
    rng, seen = random.Random(name), set()
    junk = Junk(rng, [text for own in good.values() for text in own], foreign, other_script, code)
    makers = {kind: lambda size, own=own: passage(rng, own, size) for kind, own in good.items()}
    makers |= {kind: getattr(junk, kind) for kind in JUNK}
    for kind in rng.sample(list(makers) * OF_EACH_KIND, len(makers) * OF_EACH_KIND):
        text = makers[kind](round(40 * math.exp(rng.uniform(0, math.log(20)))))
        if text not in seen:
            seen.add(text)
            yield json.dumps({"id": len(seen), "kind": kind, "text": text}) + "\n"


def python_code():
    return code_lines("python3.11-doc", "**/html/library/*.html", "#")


def rust_code():
    return code_lines("rust-doc", "**/html/src/alloc/**/*.html", ("//", "*", "/*"))


@made_once("crawl-english-tuning.jsonl")
def english_tuning():
    good = {
        "novel": novel(),
        "python_manual": paragraphs("python3.11-doc", "**/html/[hltr]*/*.html"),
        "rust_book": paragraphs("rust-doc", "**/html/book/ch*.html"),
    }
    return crawl("tuning", good, translated("es-ES"), translated("ar-MA"), python_code())


@made_once("crawl-english-test.jsonl")
def english_test():
    good = {"speeches": speeches(), "handbook": handbook("en-US"), "sayings": sayings()}
    return crawl("test", good, translated("de-DE"), translated("ru-RU"), rust_code())


@made_once("japanese-model.txt")
def japanese_prose():
    return (f"{text}\n" for text in paragraphs("libreoffice-help-ja", "**/*.html", unspaced=True))


@made_once("crawl-japanese-tuning.jsonl")
def japanese_tuning():
    good = {
        "handbook": handbook("ja-JP", unspaced=True),
        "reference": paragraphs("debian-reference-ja", "**/*.html", unspaced=True),
    }
    chinese = handbook("zh-TW", unspaced=True)
    return crawl("japanese", good, chinese, translated("ar-MA"), python_code())


@made_once("chinese-model.txt")
def chinese_prose():
    for package, pattern in [("libreoffice-help-zh-cn", "**"), ("linux-doc-6.1", "**/zh_CN/**")]:
        yield from (f"{t}\n" for t in paragraphs(package, f"{pattern}/*.html", unspaced=True))


@made_once("crawl-chinese-test.jsonl")
def chinese_test():
    good = {
        "handbook": handbook("zh-CN", unspaced=True),
        "faq": paragraphs("debian-faq-zh-cn", "**/*.html", unspaced=True),
        "packaging_guide": paragraphs("maint-guide-zh-cn", "**/*.html", unspaced=True),
    }
    japanese = paragraphs("libreoffice-help-ja", "**/*.html", unspaced=True)
    return crawl("chinese", good, japanese, translated("ru-RU"), rust_code())


CRAWLS = {
    "English, tuning": (inputs.brown, english_tuning),
    "Japanese, tuning": (japanese_prose, japanese_tuning),
    "English": (inputs.brown, english_test),
    "Chinese": (chinese_prose, chinese_test),
}
"""With the text that each one's model is made of."""
