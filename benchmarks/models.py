"""Estimating and scoring beside KenLM, with a check that the answers agree."""

import math
import re

from benchmarks import inputs
from benchmarks.harness import (
    WORK,
    clear,
    flow,
    measure,
    row,
    side_by_side,
    table,
    times,
)

KENLM = WORK / "kenlm" / "bin"
ARPA, BINARY = WORK / "kenlm.arpa", WORK / "kenlm.bin"


def lmplz(text, *options):
    return [KENLM / "lmplz", "--text", text, "--arpa", ARPA, "-S", "2G", "-T", WORK, *options]


def estimating(text, *options):
    return flow("ngram_model", "--corpus", text, "--tokenizer", "whitespace", *options)


def agreement():
    columns = ("N-grams", "Perplexity", "Relative difference", "Imported")
    table("Agreement with lmplz", "Order", "Options", *columns)
    training = inputs.tokenized(inputs.brown())
    listed = inputs.commonest_words(inputs.tokenized(inputs.english()))
    for order in (2, 5):
        prune = ["--prune", *[0, 1, 2][:order]]
        for pruning, limited in ([], False), (prune, False), ([], True), (prune, True):
            clear()
            ours = [*pruning, *["--vocabulary", listed] * limited]
            measure(
                lmplz(training, "-o", order, *pruning, *["--limit_vocab_file", listed] * limited)
            )
            made = measure(estimating(training, "--order", order, *ours, "--dataset", "ours"))
            shown = " ".join(map(str, pruning)) + " --vocabulary" * limited
            row(order, shown, *compared(made.manifest["metrics"]["ngrams"]))


def compared(ngrams):
    """Our model, and lmplz's as we import it, against KenLM's own score of unseen text."""
    unseen = inputs.tokenized(inputs.manuals())
    query = measure([KENLM / "query", "-v", "summary", ARPA], stdin=unseen)
    theirs = float(re.search(r"including OOVs:\s*(\S+)", query.stdout)[1])
    read = measure(flow("ngram_model", "--from-arpa", ARPA, "--dataset", "read"))
    assert ngrams == read.manifest["metrics"]["ngrams"]
    scored = [
        measure(flow("score_text", "--model", m, "--corpus", unseen)) for m in ("ours", "read")
    ]
    found = [timing.manifest["metrics"]["perplexity"] for timing in scored]
    assert all(math.isclose(perplexity, theirs, rel_tol=1e-4) for perplexity in found)
    differences = (f"{abs(perplexity / theirs - 1):.0e}" for perplexity in found)
    return f"{sum(ngrams):,}, equal", f"{theirs:.2f}", *differences


def estimation():
    table(
        "Estimating, order 5",
        "Text",
        "charlm",
        "With `--arpa`",
        "lmplz",
        "Against lmplz",
        "With `--arpa`",
    )
    texts = inputs.brown, inputs.manuals, inputs.german, inputs.other, inputs.rust, inputs.english
    for text in (make() for make in texts):
        tokens = inputs.tokenized(text)
        commands = (
            lmplz(tokens, "-o", 5, "--discount_fallback"),
            estimating(tokens, "--arpa"),
            estimating(tokens),
        )
        theirs, with_arpa, ours = side_by_side(*commands, before=clear)
        row(text.stem, ours, with_arpa, theirs, times(theirs, ours), times(theirs, with_arpa))


def main():
    agreement()
    estimation()
