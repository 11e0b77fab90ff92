"""Collocations beside NLTK, and what groups and document frequencies add to plain counts."""

from benchmarks import inputs
from benchmarks.harness import WORK, clear, flow, peer, row, side_by_side, table, times


def main():
    table("Collocations", "Text", "charlm", "NLTK", "Against NLTK")
    for text in (inputs.brown(), inputs.english()):
        ours, theirs = side_by_side(
            flow("collocations", "--corpus", text, "--tokenizer", "ascii"),
            peer("collocate", text, WORK / "nltk.parquet"),
            before=clear,
        )
        row(text.stem, ours, theirs, times(theirs, ours))

    table(
        "Groups and document frequency",
        "Corpus",
        "Plain",
        "`--by`",
        "`--document-frequency`",
        "Both",
    )
    corpora = [("brown", "brown", "genre"), ("documents", inputs.documents(), "language")]
    for name, corpus, by in [
        *corpora,
        ("english in 1,000 files", inputs.small_files(1000), "source"),
    ]:
        variants = [
            [],
            ["--by", by],
            ["--document-frequency"],
            ["--by", by, "--document-frequency"],
        ]
        plain, *others = side_by_side(
            *(flow("ngram_counts", "--corpus", corpus, *v) for v in variants), before=clear
        )
        row(name, plain, *(f"{times(timing, plain)} the time" for timing in others))
