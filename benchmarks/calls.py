"""The Python calls, in one process, with generation beside compiled markovify."""

import statistics
import time

import markovify
import polars as pl

import charlm
from benchmarks import inputs
from benchmarks.harness import OUT, RUNS, clear, flow, measure, row, table


def timed(call, *arguments, **options):
    """The median seconds, and the result."""
    seconds = []
    for _ in range(RUNS):
        started = time.perf_counter()
        result = call(*arguments, **options)
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds), result


def model_of(text, name, *options):
    measure(
        flow("ngram_model", "--corpus", text, "--tokenizer", "ascii", "--dataset", name, *options)
    )
    return lambda: charlm.load_model(name, out=OUT)


def generation():
    table(
        "Generating from a loaded Brown model",
        "Model",
        "Tokens",
        "Tokens a second",
        "Against markovify",
    )
    lines = inputs.tokenized(inputs.brown()).read_text("utf-8")
    chain = markovify.NewlineText(lines, state_size=4, well_formed=False).compile()
    seconds, sentences = timed(
        lambda: [chain.make_sentence(test_output=False) for _ in range(53_000)]
    )
    tokens = sum(sentence.count(" ") + 1 for sentence in sentences)
    theirs = tokens / seconds
    row("markovify, compiled, 4 words of state", f"{tokens:,}", f"{theirs:,.0f}", "")
    stupid = model_of(inputs.brown(), "stupid", "--smoothing", "stupid-backoff")()
    smooth = model_of(inputs.brown(), "smooth")()
    for name, model, count, options in [
        ("Stupid backoff", stupid, 54_000, {}),
        ("Kneser-Ney", smooth, 56_000, {}),
        ("Kneser-Ney, temperature 0.7, top 40", smooth, 7_000, {"temperature": 0.7, "top_k": 40}),
        ("Kneser-Ney, temperature 0.7", smooth, 700, {"temperature": 0.7}),
    ]:
        seconds, samples = timed(model.generate, count=count, seed=0, **options)
        tokens = samples["tokens"].list.len().sum()
        row(name, f"{tokens:,}", f"{tokens / seconds:,.0f}", f"{tokens / seconds / theirs:.2f}x")


def calls():
    table(
        "Python calls",
        "Text",
        "`count_ngrams`",
        "`scan`, top bigrams",
        "`load_model`",
        "`score`",
        "`probability`",
        "`next_tokens`",
    )
    contexts = [
        " ".join(line.split()[:4]) for line in inputs.brown().read_text("utf-8").splitlines()[:500]
    ]
    for text in (inputs.brown(), inputs.english()):
        lines = pl.read_lines(text).to_series()
        measure(flow("ngram_counts", "--corpus", text))
        loading, model = timed(model_of(text, "m", "--tokenizer", "words"))
        whole = [
            timed(charlm.count_ngrams, lines)[0],
            timed(
                charlm.scan("counts", text.stem, "ngrams_2", out=OUT).top_k(10, by="count").collect
            )[0],
            loading,
            timed(model.score, lines)[0],
        ]
        single = [
            statistics.mean(timed(model.probability, "the", context)[0] for context in contexts),
            statistics.mean(timed(model.next_tokens, context)[0] for context in contexts),
        ]
        row(text.stem, *(f"{s:.2f} s" for s in whole), *(f"{s * 1000:.2f} ms" for s in single))


def main():
    clear()
    generation()
    calls()
