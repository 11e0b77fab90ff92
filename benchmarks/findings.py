"""`find_phrases`, `trends` and windowed collocations, beside plain counts of the same text."""

import json
import random

from benchmarks import inputs
from benchmarks.harness import clear, flow, measure, peer, row, side_by_side, table, times


@inputs.made_once("one-phrase.txt")
def one_phrase():
    return ["in the case\n"]


@inputs.made_once("many-phrases.txt")
def many_phrases():
    """Of two to five words, from places in the text, so that common ones are among them."""
    rng, found = random.Random(0), set()
    lines = inputs.tokenized(inputs.english()).read_text("utf-8").splitlines()
    while len(found) < 10_000:
        words, size = rng.choice(lines).split(), rng.randint(2, 5)
        own = words[rng.randrange(len(words)) :][:size]
        found |= {" ".join(own) + "\n"} if len(own) == size and "." not in own else set()
    return sorted(found)


@inputs.made_once("dated.jsonl")
def dated():
    """The English text as records of 20 lines, over 50 years."""
    lines = inputs.english().read_text("utf-8").split("\n")
    for at in range(0, len(lines), 20):
        record = {"year": 1970 + 50 * at // len(lines), "text": "\n".join(lines[at : at + 20])}
        yield json.dumps(record) + "\n"


def job(name, corpus, *options):
    return flow(name, "--corpus", corpus, "--tokenizer", "ascii", "--memory", "1GB", *options)


def main():
    text = inputs.english()
    table("Under `--memory 1GB`", "Job", "Time and memory", "Plain counts", "Its time")
    for title, own, corpus, order in [
        ("`find_phrases`, one phrase", ["find_phrases", "--phrases", one_phrase()], text, 2),
        ("`find_phrases`, 10,000", ["find_phrases", "--phrases", many_phrases()], text, 2),
        ("`trends`", ["trends", "--by", "year"], dated(), 1),
        ("`trends --order 3`", ["trends", "--by", "year", "--order", 3], dated(), 3),
        ("`collocations --window 4`", ["collocations", "--window", 4], text, 5),
        ("`collocations --word of`", ["collocations", "--word", "of"], text, 2),
    ]:
        plain = job("ngram_counts", corpus, "--order", order)
        ours, counts = side_by_side(job(own[0], corpus, *own[1:]), plain, before=clear)
        matches = ours.manifest["metrics"].get("matches")
        row(
            title + (f": {matches:,} matches" if matches else ""),
            ours,
            f"order {order}: {counts}",
            times(ours, counts),
        )

    table("Beside NLTK's concordance", "Matches", "charlm", "NLTK", "Against it")
    clear()
    ours = measure(job("find_phrases", text, "--phrases", one_phrase()))
    theirs = measure(peer("concordance", text, one_phrase()))
    row(
        f"{ours.manifest['metrics']['matches']} and {theirs.stdout.strip()}",
        ours,
        theirs,
        times(theirs, ours),
    )
