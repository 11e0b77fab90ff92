"""The Python calls, in one process, with generation beside compiled markovify."""

import random
import statistics
import time
from functools import partial
from timeit import timeit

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


def model_of(text, name, *options, tokenizer="ascii"):
    options = "--tokenizer", tokenizer, "--dataset", name, *options
    measure(flow("ngram_model", "--corpus", text, *options))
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
    ]:
        seconds, samples = timed(model.generate, count=count, unfiltered=True, seed=0, **options)
        tokens = samples["tokens"].list.len().sum()
        row(name, f"{tokens:,}", f"{tokens / seconds:,.0f}", f"{tokens / seconds / theirs:.2f}x")


def temperatures():
    chosen = (0.3, 0.7, 1, 1.3, 2)
    table("Thousands of tokens a second, from the English model", "`--top-k`", *chosen)
    model = model_of(inputs.english(), "english")()
    for top_k in (None, 40, 100, 1000):
        rates = []
        for temperature in chosen:
            options = {"count": 20_000, "seed": 0, "temperature": temperature, "top_k": top_k}
            seconds, samples = timed(model.generate, unfiltered=True, **options)
            draws = (samples["tokens"].list.len() + 1).clip(upper_bound=50).sum()
            rates.append(f"{draws / seconds / 1000:,.0f}")
        row(top_k or "none", *rates)


def whole_texts():
    table("Python calls", "Text", "`count_ngrams`", "`scan`, top bigrams", "`score`")
    for text in (inputs.brown(), inputs.english()):
        lines = pl.read_lines(text).to_series()
        measure(flow("ngram_counts", "--corpus", text))
        model = model_of(text, "words", tokenizer="words")()
        top = charlm.scan("counts", text.stem, "ngrams_2", out=OUT).top_k(10, by="count")
        found = timed(charlm.count_ngrams, lines), timed(top.collect), timed(model.score, lines)
        row(text.stem, *(f"{seconds:.2f} s" for seconds, _ in found))


def single_calls():
    """Each text is new to the loaded model, which remembers how it cut earlier ones."""
    table("One call, mean (median) in ms", "Lines of", "`score`", "`probability`", "`next_tokens`")
    russian = [line for line in inputs.lines_in("Russian") if len(line) < 200]
    for name, lines in [
        ("brown", inputs.brown().read_text("utf-8").splitlines()),
        ("fortunes", inputs.fortunes().read_text("utf-8").splitlines()),
        ("The Russian handbook", russian),
    ]:
        lines = random.Random(0).sample([line for line in lines if len(line) > 30], 1000)
        contexts = [" ".join(line.split()[:4]) for line in lines]
        cells = []
        for call, texts in [
            (lambda model, text: model.score(text), lines),
            (lambda model, text: model.probability("the", text), contexts),
            (lambda model, text: model.next_tokens(text), contexts),
        ]:
            model = charlm.load_model("words", out=OUT)
            call(model, "")
            each = [1000 * timeit(partial(call, model, text), number=1) for text in texts]
            cells.append(f"{statistics.mean(each):.2f} ({statistics.median(each):.2f})")
        row(name, *cells)


def main():
    clear()
    for section in (generation, temperatures, whole_texts, single_calls):
        section()
