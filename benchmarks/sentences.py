"""Generated sentences beside markovify's: how much they copy, how they read, and how fast."""

import os
import re
from pathlib import Path

import charlm
from benchmarks import crawls, inputs
from benchmarks.calls import timed
from benchmarks.harness import (
    OUT,
    WORK,
    clear,
    flow,
    measure,
    peer,
    row,
    side_by_side,
    table,
    times,
)

COUNTS = (1_000, 20_000)
JUDGED = 250
COPIED_RUN, MOST_OVERLAP = 8, 10


def corpora():
    return {
        "novel": Path(os.environ["CHARLM_MIRROR"], "pride-and-prejudice.txt"),
        "speeches": as_file("speeches", crawls.speeches()),
        "handbook": as_file("handbook", crawls.handbook("en-US")),
    }


def as_file(name, paragraphs):
    return inputs.made_once(f"prose-{name}.txt")(lambda: (f"{text}\n" for text in paragraphs))()


def words(text):
    return re.findall(r"[^\W_]+(?:['’][^\W_]+)?", text.lower().replace("’", "'"))


def runs(text, size):
    found = words(text)
    return [hash(tuple(found[at : at + size])) for at in range(len(found) - size + 1)]


def copying(sentences, corpus):
    """The share of words inside a run that the corpus has too."""
    known, copied = set(runs(corpus, COPIED_RUN)), 0
    for sentence in sentences:
        starts = [at for at, run in enumerate(runs(sentence, COPIED_RUN)) if run in known]
        copied += len({at + step for at in starts for step in range(COPIED_RUN)})
    return copied / sum(len(words(sentence)) for sentence in sentences)


def is_whole(sentence):
    pairs = all(sentence.count(a) == sentence.count(b) for a, b in ("()", "[]", "“”"))
    ends = re.search(r"""[.!?…]["'”’)\]_]*$""", sentence)
    return bool(ends and pairs and sentence.count('"') % 2 == 0)


def fluency(sentences):
    judged = WORK / "judged.txt"
    judged.write_text("\n".join(sentences[:JUDGED]), "utf-8")
    return float(measure([WORK / "judge/bin/python", *peer("fluency", judged)[1:]]).stdout)


def main():
    speeds, qualities = [], []
    for name, file in corpora().items():
        corpus, written = file.read_text("utf-8"), [WORK / "ours.txt", WORK / "theirs.txt"]
        too_long = set(runs(corpus, MOST_OVERLAP + 1))
        for count in COUNTS[: 1 if len(corpus) > 5e6 else None]:
            ours = flow("generate_text", "--corpus", file, "--count", count, "--seed", 0)
            ours, theirs = side_by_side(
                [*ours, "--export", written[0]],
                peer("sentences", file, count, written[1]),
                before=lambda: clear("tokens", "model", "texts"),
            )
            measure(flow("generate_text", "--corpus", file))
            seconds, _ = timed(charlm.load_model(file.stem, out=OUT).generate, count=count, seed=0)
            rates = (f"{count / own:,.0f}" for own in (seconds, float(theirs.stdout)))
            speeds.append((name, f"{count:,}", ours, theirs, times(theirs, ours), *rates))
            for writer, output in zip(("charlm", "markovify"), written, strict=True):
                sentences = output.read_text("utf-8").splitlines()
                figures = (
                    f"{copying(sentences, corpus):.1%}",
                    sum(not too_long.isdisjoint(runs(own, MOST_OVERLAP + 1)) for own in sentences),
                    f"{fluency(sentences):.0f}" if count == COUNTS[0] else "",
                    f"{sum(map(is_whole, sentences)) / count:.1%}",
                    f"{len(words(' '.join(sentences))) / count:.0f}",
                )
                qualities.append((name, f"{count:,}", writer, *figures))
    columns = "Copying", "Copies of 11 words", "Fluency", "Whole", "Words"
    table("Sentences", "Corpus", "Count", "By", *columns)
    for cells in qualities:
        row(*cells)
    columns = "charlm", "markovify", "Faster by", "charlm, a second", "markovify, a second"
    table("From the corpus to the sentences", "Corpus", "Count", *columns)
    for cells in speeds:
        row(*cells)


if __name__ == "__main__":
    main()
