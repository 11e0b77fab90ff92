"""The benchmarks' corpora, made once from the packages that `setup.sh` fetches."""

import gzip
import json
import random
import re
from collections import defaultdict
from functools import wraps
from gettext import GNUTranslations
from io import BytesIO
from itertools import pairwise

import numpy as np
import polars as pl
import pyarrow as pa
from icu4py.breakers import WordBreaker
from xopen import xopen

from benchmarks.harness import WORK
from charlm.arrays.ragged import offsets_of
from charlm.sources import TextOptions, read, resolve

PACKAGES = WORK / "packages"
ASCII_TOKEN = r"\b[a-z0-9]+\b|[.]"


def made_once(name):
    """Turns a function that yields text into one that returns the path of a file holding it."""

    def decorate(produce):
        @wraps(produce)
        def path(*sources):
            file = WORK / "inputs" / name.format(*(source.stem for source in sources))
            if not file.exists():
                file.parent.mkdir(parents=True, exist_ok=True)
                partial = file.with_suffix(".partial")
                with partial.open("w", encoding="utf-8", newline="") as stream:
                    stream.writelines(produce(*sources))
                partial.rename(file)
            return file

        return path

    return decorate


def texts(packages, pattern):
    files = sorted(
        (f for f in PACKAGES.glob(f"{packages}/{pattern}") if not f.is_symlink()), key=str
    )
    if not files:
        raise SystemExit(f"{PACKAGES} lacks {packages}. Run benchmarks/setup.sh.")
    for file in files:
        content = file.read_bytes()
        yield (gzip.decompress(content) if file.suffix in (".gz", ".dz") else content).decode(
            errors="ignore"
        )


def as_lines(tokens):
    return "".join(tokens.filter(tokens.list.len() > 0).list.join(" ") + "\n")


def ascii_tokens(text):
    return pl.read_lines(text).to_series().str.to_lowercase().str.extract_all(ASCII_TOKEN)


def first_tokens(count, parts):
    lines = pl.Series("".join(parts).replace("\r", "").split("\n"))
    so_far = lines.str.to_lowercase().str.count_matches(ASCII_TOKEN).cum_sum()
    return lines.filter(so_far <= count) + "\n"


@made_once("brown.txt")
def brown():
    for batch in read(resolve("brown").files[0], TextOptions()):
        yield from (text.rstrip("\n") + "\n" for text in batch.rows["text"])


@made_once("english.txt")
def english():
    """Three dictionaries and the Linux manual. The code was tuned on this."""
    for dictionary in ("foldoc", "gcide", "wn"):
        yield from texts(f"dict-{dictionary}", "**/*.dict.dz")
    yield from texts("linux-doc-6.1", "**/_sources/**/*.txt")


@made_once("manuals.txt")
def manuals():
    """Manual pages in German, French, Polish, Russian and Ukrainian, with their markup."""
    yield from texts("manpages-*", "usr/share/man/*/*/*.gz")


@made_once("handbook.txt")
def handbook():
    """The Debian handbook in 26 languages, partly translated, so very repetitive."""
    for page in texts("debian-handbook", "**/html/*/*.html"):
        yield re.sub(r"<[^>]*>", "", page)


@made_once("other.txt")
def other():
    """Ten million tokens to score: the Python and Perl manuals, then a bilingual dictionary."""
    parts = [
        *texts("python3.11-doc", "**/_sources/**/*.txt"),
        *texts("perl-doc", "**/*.pod"),
        *texts("dict-freedict-eng-deu", "**/*.dict.dz"),
    ]
    return first_tokens(10_000_000, parts)


@made_once("fortunes.txt")
def fortunes():
    """Quotations, verse and jokes. Nothing was tuned on them."""
    yield from texts("fortunes", "usr/share/games/fortunes/*[!t8]")  # Not .dat or .u8.


@made_once("german.txt")
def german():
    """Five million tokens of a German–English dictionary. Nothing was tuned on them."""
    return first_tokens(5_000_000, texts("dict-freedict-deu-eng", "**/*.dict.dz"))


@made_once("rust.txt")
def rust():
    """Rust's manual without its tags. Nothing was tuned on it."""
    return (re.sub(r"<[^>]*>", " ", page) for page in texts("rust-doc", "**/*.html"))


@made_once("documents.jsonl")
def documents():
    """Long documents with ids: each manual page as one record."""
    for language in ("de", "fr", "pl", "ru", "uk"):
        for number, text in enumerate(texts(f"manpages-{language}", "usr/share/man/*/*/*.gz")):
            record = {"id": f"{language}-{number}", "language": language, "text": text}
            yield json.dumps(record, ensure_ascii=False) + "\n"


LANGUAGES = {
    **{
        name: ("debian-handbook", f"**/html/{code}/*.html")
        for name, code in [
            *[
                ("English", "en-US"),
                ("German", "de-DE"),
                ("Catalan", "ca-ES"),
                ("Turkish", "tr-TR"),
            ],
            *[
                ("Russian", "ru-RU"),
                ("Arabic", "ar-MA"),
                ("Persian", "fa-IR"),
                ("Japanese", "ja-JP"),
            ],
        ]
    },
    "Chinese": ("libreoffice-help-zh-cn", "**/*.html"),
    "Hindi": ("libreoffice-help-hi", "**/*.html"),
    "Khmer": ("libreoffice-help-km", "**/*.html"),
    "Dzongkha": ("libreoffice-help-dz", "**/*.html"),
    "Thai": ("libreoffice-l10n-th", "**/*.mo"),
    "Hebrew": ("libreoffice-l10n-he", "**/*.mo"),
}


def lines_in(language):
    """The different lines. Translations are partial, so their lines in ASCII are left out."""
    package, pattern = LANGUAGES[language]
    if pattern.endswith(".mo"):
        catalogues = (
            GNUTranslations(BytesIO(f.read_bytes())) for f in (PACKAGES / package).glob(pattern)
        )
        whole = [text for catalogue in catalogues for text in catalogue._catalog.values()]
    else:
        files = resolve(f"{PACKAGES / package}/{pattern}").files
        whole = [
            text for f in files for batch in read(f, TextOptions()) for text in batch.rows["text"]
        ]
    lines = sorted({line for text in whole for line in text.split("\n")})
    return [line for line in lines if language == "English" or re.search(r"[^\W\0-\x7f]", line)]


@made_once("chinese.txt")
def chinese():
    """50 MB of lines drawn from a word-pair model of real Chinese, so that few of them repeat."""
    real = [*lines_in("Chinese"), *texts("fortunes-zh", "**/fortunes/chinese")]
    followers = defaultdict(list)
    for line in re.findall("[\u4e00-\u9fff，、。]{8,}", "\n".join(real)):
        for before, word in pairwise(["。", *WordBreaker(line, ""), "。"]):
            followers[before].append(word)
    draw, word = random.Random(0), "。"
    for _ in range(180_000):
        yield "".join([word := draw.choice(followers[word]) for _ in range(60)]) + "\n"


@made_once("array.json")
def array():
    """A gigabyte on one line: the English text several times over, five lines to a record."""
    lines = english().read_text("utf-8").split("\n")
    starts = [at for _ in range(9) for at in range(0, len(lines), 5)]
    for number, at in enumerate(starts):
        yield "[,"[number > 0] + json.dumps({"id": number, "text": "\n".join(lines[at : at + 5])})
    yield "]"


@made_once("{}-tokens.txt")
def tokenized(text):
    """For KenLM: tokens between spaces, and no blank lines."""
    yield as_lines(ascii_tokens(text))


def repeated(text, times):
    return made_once(f"{text.stem}-{times}.txt")(lambda: [text.read_text("utf-8")] * times)()


@made_once("{}-words.txt")
def commonest_words(tokens):
    """Its 20,000 most frequent."""
    words = pl.read_lines(tokens).to_series().str.split(" ").explode().alias("word")
    yield from words.value_counts().sort("count", "word", descending=True)["word"][:20_000] + "\n"


@made_once("tenfold.txt")
def tenfold():
    """Ten variations of the English text, each with n-grams and rare words of its own.

    In each, words trade places with others of like frequency, and those seen once or twice are
    spelt anew.
    """
    return variations(rare=2)


@made_once("tenfold-more-words.txt")
def tenfold_with_more_words():
    """The same with over three million different words: only the commoner ones are shared."""
    return variations(rare=20, respell_half=True)


@made_once("billion.txt")
def billion():
    """66 variations, of which every two share their rare words: over five million in all."""
    return variations(rare=2, spellings=[number // 2 for number in range(66)])


def variations(rare, respell_half=False, spellings=range(10)):
    tokens = ascii_tokens(english())
    ranked = (
        tokens.explode()
        .drop_nulls()
        .alias("word")
        .value_counts()
        .sort("count", "word", descending=True)
    )
    ranks = tokens.explode().cast(pl.Enum(ranked["word"])).to_physical()
    offsets = offsets_of(tokens.list.len().to_numpy())
    band = np.log2(np.arange(ranked.height) + 4).astype(int)
    rng = np.random.default_rng(0)
    for variation in spellings:
        spelt = (
            pl.when(pl.col("count") <= rare)
            .then(pl.col("word") + f"x{variation}")
            .otherwise("word")
        )
        words = ranked.select(spelt).to_series().gather(np.lexsort((rng.random(len(band)), band)))
        text = words.gather(ranks)
        if respell_half:
            respelt = text.str.ends_with(f"x{variation}") & pl.Series(rng.random(len(text)) < 0.5)
            text = (text + "y").zip_with(respelt, text)
        yield as_lines(pl.Series(pa.LargeListArray.from_arrays(offsets, text.to_arrow())))


@made_once("{}-skewed.txt")
def skewed(text):
    """Every token becomes `the` with a chance of one in three."""
    rng = np.random.default_rng(0)
    with text.open(encoding="utf-8") as lines:
        while block := lines.readlines(1 << 26):
            words = (
                pl.Series(block)
                .str.strip_chars("\n")
                .str.split(" ")
                .to_frame("word")
                .with_row_index()
                .explode("word")
            )
            replaced = (
                pl.when(pl.Series(rng.random(words.height) < 1 / 3))
                .then(pl.lit("the"))
                .otherwise("word")
            )
            yield as_lines(
                words.with_columns(word=replaced)
                .group_by("index", maintain_order=True)
                .agg("word")["word"]
            )


def crawl(suffix):
    """The English text twice over in 16 compressed files of JSON Lines, 40 lines to a record."""
    folder = WORK / "inputs" / f"crawl-{suffix}"
    if not folder.exists():
        lines = english().read_text("utf-8").split("\n") * 2
        partial = folder.with_suffix(".partial")
        partial.mkdir(exist_ok=True)
        for number, starts in enumerate(np.array_split(np.arange(0, len(lines), 40), 16)):
            with xopen(partial / f"{number:02}.jsonl.{suffix}", "wt", compresslevel=3) as file:
                for at in starts.tolist():
                    print(json.dumps({"id": at, "text": "\n".join(lines[at : at + 40])}), file=file)
        partial.rename(folder)
    return folder


def small_files(count):
    """The English text cut into a folder of `count` files."""
    folder = WORK / "inputs" / f"files-{count}"
    if not folder.exists():
        lines = english().read_bytes().splitlines(keepends=True)
        for number in range(count):
            file = folder / f"{number // 1000:03}" / f"{number:06}.txt"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(
                b"".join(lines[len(lines) * number // count : len(lines) * (number + 1) // count])
            )
    return folder
