"""Name models: quality, training time and sampling speed, as whole processes.

    CHARLM_MIRROR=FOLDER python -m benchmarks.names [PART ...]

The folder holds the built-in lists, and names/LIST.train.txt, LIST.short.txt and LIST.test.txt.
"""

import re
import statistics
import sys
import time

import numpy as np
import polars as pl

import charlm
from benchmarks import name_lists
from benchmarks.harness import OUT, RUNS, flow, measure, peer, row, side_by_side, table
from charlm.names.alphabet import Alphabet, fold
from charlm.names.generate.rude import RudeWords, blocked_words
from charlm.names.models.kneser_ney import kneser_ney

LISTS = ("pokemon", "germany", "us", "first")
COUNTRIES = ("FR", "GB", "IT", "JP", "BR")
PEER_EPOCHS = 6
"""The peer's 180 epochs are extrapolated from the fastest of these."""


def train_and_score(train, test, *options):
    """The training's timing, and the nats a character on the test names."""
    dataset = train.name.partition(".")[0]
    timing = measure(
        flow("train_names", "--names", train, "--dataset", dataset, "--force", *options)
    )
    scores = measure(flow("score_names", "--model", dataset, "--names", test, "--force"))
    return timing, scores.manifest["metrics"]["nats_per_char"]


def kneser_ney_nats(train, test):
    known, unseen = (fold(pl.Series(f.read_text("utf-8").splitlines())) for f in (train, test))
    alphabet = Alphabet.of(known)
    names = alphabet.encode(unseen.filter(alphabet.spells(unseen)))
    model = kneser_ney(alphabet.encode(known), alphabet.symbols)
    scored = model.scores(names.ids, names.lengths, True, np.ones(len(names), bool))
    return -np.log(scored.probabilities).mean()


def training(lists=LISTS):
    columns = ("Nats a character", "Kneser-Ney", "Epochs", "Training", "Plain `fit`", "Faster by")
    table("The default model", "List", *columns)
    for name in lists:
        train, test = name_lists.given(name)
        ours, nats = train_and_score(train, test)
        plain = measure(peer("window_fit", train, PEER_EPOCHS))
        seconds = plain.seconds + float(plain.stdout)
        row(
            name,
            f"{nats:.3f}",
            f"{kneser_ney_nats(train, test):.3f}",
            ours.manifest["metrics"]["epochs"],
            ours,
            f"{seconds:.0f} s",
            f"{seconds / ours.seconds:.1f}x",
        )


def window(lists=LISTS[:2]):
    table("The window model", "List", "Nats a character", "Epochs", "Training")
    for name in lists:
        timing, nats = train_and_score(*name_lists.given(name), "--architecture", "window")
        row(name, f"{nats:.3f}", timing.manifest["metrics"]["epochs"], timing)


def short():
    columns = "Nats a character", "Kneser-Ney", "Training", "Other openings", "Names"
    table("Lists of 50", "List", *columns)
    lists = {name: name_lists.given(name, "short") for name in LISTS} | name_lists.other_kinds()
    for name, (train, test) in lists.items():
        timing, nats = train_and_score(train, test)
        names = charlm.load_name_model(name, out=OUT).generate(10_000, seed=1)["name"]
        known = set(map(opening, train.read_text("utf-8").splitlines()))
        others = np.mean([opening(name) not in {"", *known} for name in names])
        baseline = kneser_ney_nats(train, test)
        row(name, f"{nats:.3f}", f"{baseline:.3f}", timing, f"{others:.1%}", ", ".join(names[:100]))


def opening(name):
    return re.match("(?:(?![aeiouyäöü])[^\\W\\d])*", name.lower())[0]


def groups(codes=COUNTRIES):
    lists = {code: name_lists.country(code) for code in codes}
    sources = [word for train, _ in lists.values() for word in ("--names", train)]
    timing = measure(flow("train_names", *sources, "--by", "source", "--dataset", "all", "--force"))
    model = charlm.load_name_model("all", out=OUT)
    table(f"Five countries, in {timing}", "Country", "Names", "With `--by`", "Alone", "Kneser-Ney")
    for code, (train, test) in lists.items():
        unseen = test.read_text("utf-8").splitlines()
        scores = model.score(unseen, by=[train.name] * len(unseen)).drop_nulls()
        together = -scores["log10_prob"].sum() * np.log(10) / (scores["length"] + 1).sum()
        figures = together, train_and_score(train, test)[1], kneser_ney_nats(train, test)
        known = len(model.styles[train.name].names)
        row(code, f"{known:,}", *(f"{nats:.3f}" for nats in figures))
    generate = flow("generate_names", "--model", "all", "--count", 20_000)
    print(f"\n20,000 names for each: {side_by_side(generate)[0]}")


def blocking(count=1_000_000):
    columns = "Blocked", "With `--allow-rude`", "Rude without the block", "Rude with it"
    table("A million names", "List", *columns, "Excused by the list")
    for name in ("german-cities", "pokemon"):
        model = measure(flow("train_names", "--names", name)).manifest["dataset"]
        generate = flow(
            "generate_names", "--model", model, "--count", count, "--seed", 1, "--force"
        )
        timings = side_by_side(
            [*generate, "--dataset", "blocked"], [*generate, "--dataset", "allowed", "--allow-rude"]
        )
        (style,) = charlm.load_name_model(model, out=OUT).styles.values()
        blocked, allowed = (
            fold(charlm.scan("names", dataset, "names", out=OUT).collect()["name"])
            for dataset in ("blocked", "allowed")
        )
        is_clean = RudeWords(style.folded).absent_from
        rude = [(~is_clean(names)).sum() for names in (allowed, blocked)]
        holding = (" " + blocked + " ").str.contains_any(blocked_words().to_list()).sum()
        runs = (f"{own}, {own.manifest['metrics']['draws']:,} draws" for own in timings)
        row(name, *runs, *(f"{number:,}" for number in (*rude, holding)))


def sampling():
    measure(flow("train_names", "--names", "german-cities"))
    generate = flow("generate_names", "--model", "german-cities")
    commands = {
        "`import tensorflow`": [sys.executable, "-c", "import tensorflow"],
        "100 new names": generate,
        "100,000 new names": [*generate, "--count", 100_000],
        "1,000,000 new names": [*generate, "--count", 1_000_000],
        "100 from `Qu` to `dorf`": [*generate, "--starts-with", "Qu", "--ends-with", "dorf"],
        "A pattern that nothing matches": [*generate, "--pattern", "^§"],
    }
    table("German city names", "Task", "Result")
    for task, timing in zip(commands, side_by_side(*commands.values()), strict=True):
        row(task, timing)
    model = charlm.load_name_model("german-cities", out=OUT)
    for temperature in (0.7, 1):
        rate = statistics.median(draws_a_second(model, temperature) for _ in range(RUNS))
        row(f"Plain draws at temperature {temperature}, once loaded", f"{rate:,.0f} a second")


def draws_a_second(model, temperature, count=100_000):
    started = time.perf_counter()
    model.generate(count, temperature=temperature, unfiltered=True)
    return count / (time.perf_counter() - started)


PARTS = {part.__name__: part for part in (training, window, short, groups, sampling, blocking)}


def main(parts=()):
    for name in parts or PARTS:
        PARTS[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
