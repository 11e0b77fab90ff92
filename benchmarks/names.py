"""Name models: quality, training time and sampling speed, as whole processes.

    CHARLM_MIRROR=FOLDER python -m benchmarks.names [training] [window] [countries] [sampling]

The folder holds the built-in lists, and names/LIST.train.txt and names/LIST.test.txt.
"""

import os
import statistics
import sys
import time
import zlib
from pathlib import Path

import numpy as np
import polars as pl

import charlm
from benchmarks.harness import OUT, RUNS, WORK, flow, measure, peer, row, side_by_side, table
from charlm.names.alphabet import Alphabet, fold
from charlm.names.lists.cities import city_names
from charlm.names.models.kneser_ney import kneser_ney

LISTS = ("pokemon", "germany", "us", "first")
COUNTRIES = ("FR", "GB", "IT", "JP", "RU", "BR")
PEER_EPOCHS = {"first": 6}
"""Where the peer's 180 epochs are extrapolated from the fastest of these."""


def files(name):
    folder = Path(os.environ["CHARLM_MIRROR"], "names")
    return folder / f"{name}.train.txt", folder / f"{name}.test.txt"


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
    return -model.log10_scores(names.ids, names.lengths).mean() * np.log(10)


def training(lists=LISTS):
    columns = ("Nats a character", "Kneser-Ney", "Epochs", "Training", "Plain `fit`", "Faster by")
    table("The default model", "List", *columns)
    for name in lists:
        train, test = files(name)
        ours, nats = train_and_score(train, test)
        plain = measure(peer("window_fit", train, PEER_EPOCHS.get(name, 180)))
        seconds = plain.seconds + float(plain.stdout)
        row(
            name,
            f"{nats:.3f}",
            f"{kneser_ney_nats(train, test):.3f}",
            ours.manifest["metrics"]["epochs"],
            ours,
            f"{seconds:.0f} s" + (" (extrapolated)" if name in PEER_EPOCHS else ""),
            f"{seconds / ours.seconds:.1f}x",
        )


def window(lists=LISTS):
    table("The window model", "List", "Nats a character", "Epochs", "Training")
    for name in lists:
        timing, nats = train_and_score(*files(name), "--architecture", "window")
        row(name, f"{nats:.3f}", timing.manifest["metrics"]["epochs"], timing)


def countries(codes=COUNTRIES):
    table("Other countries' cities", "Country", "Names", "Nats a character", "Kneser-Ney", "Gain")
    WORK.mkdir(parents=True, exist_ok=True)
    for code in codes:
        names = sorted({name.lower() for name in city_names(code)})
        train, test = WORK / f"{code}.train.txt", WORK / f"{code}.test.txt"
        for file in (train, test):
            part = [n for n in names if (zlib.crc32(n.encode()) % 10 == 0) == (file == test)]
            file.write_text("\n".join(part), "utf-8")
        nats, baseline = train_and_score(train, test)[1], kneser_ney_nats(train, test)
        row(code, f"{len(names):,}", f"{nats:.3f}", f"{baseline:.3f}", f"{baseline - nats:.3f}")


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


PARTS = {part.__name__: part for part in (training, window, countries, sampling)}


def main(parts=()):
    for name in parts or PARTS:
        PARTS[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
