"""`filter_text` and `overlap` on 100 million tokens of JSON Lines, within 2 GB."""

import json
import random
import shutil

import polars as pl

import charlm
from benchmarks import crawls, inputs
from benchmarks.harness import OUT, WORK, clear, datatrove, flow, measure, peer, row, table, times
from benchmarks.models import BINARY, KENLM

FILES, WORDS_IN_A_FILE, QUESTIONS, LEAKED = 10, 9_200_000, 100_000, 1000


@inputs.made_once("questions.jsonl")
def questions():
    """Stretches of 20 to 60 words from two dictionaries."""
    rng, words = random.Random(0), inputs.english().read_text("utf-8").split()[1_000_000:]
    for number in range(QUESTIONS):
        text = " ".join(words[70 * number : 70 * number + rng.randint(20, 60)])
        yield json.dumps({"id": number, "text": text}) + "\n"


def large_crawl():
    """A fifth is junk. The rest is paragraphs of real prose, in an order of each document's own."""
    folder, rng = WORK / "inputs/large-crawl", random.Random(0)
    if folder.exists():
        return folder
    junk = pl.read_ndjson(crawls.english_test()).filter(pl.col("kind").is_in(crawls.JUNK))["text"]
    prose = [*crawls.speeches(), *crawls.novel(), *crawls.handbook("en-US"), *crawls.sayings()]
    leaks = pl.read_ndjson(questions())["text"].sample(LEAKED, seed=0).to_list()
    (partial := folder.with_suffix(".partial")).mkdir(exist_ok=True)
    for number in range(FILES):
        records, words = [], 0
        while words < WORDS_IN_A_FILE:
            parts = (
                rng.choices(junk)
                if rng.random() < 0.2
                else rng.choices(prose, k=rng.randint(1, 12))
            )
            parts += [leaks.pop().upper()] if leaks and rng.random() < 0.01 else []
            text, key = "\n".join(parts), f"{number}-{len(records)}"
            meta = {"url": f"https://example.com/{key}", "score": rng.random(), "tags": ["web"]}
            records.append(json.dumps({"id": key, "text": text, "meta": meta}) + "\n")
            words += len(text.split())
        (partial / f"{number}.jsonl").write_text("".join(records))
    return partial.rename(folder)


def filtering(crawl):
    for tokenizer in ("ascii", "words"):
        options = "--tokenizer", tokenizer, "--dataset", tokenizer, "--arpa"
        measure(flow("ngram_model", "--corpus", inputs.brown(), *options))
    measure([KENLM / "build_binary", "probing", OUT / "model/ascii/current/model.arpa", BINARY])

    def job(model, corpus, *options):
        return measure(
            flow("filter_text", "--model", model, "--corpus", corpus, "--memory", "2GB", *options)
        )

    job("ascii", crawls.english_test())
    (joined := WORK / "joined.jsonl").write_bytes(b"".join(f.read_bytes() for f in crawl.iterdir()))
    ours = job("ascii", crawl)
    metrics = ours.manifest["metrics"]
    table(f"Filtering {metrics['tokens']:,} tokens", "Job", "Time and memory", "To the first")
    row("`filter_text`, with `--tokenizer ascii` as the peers", ours, "")
    others = {
        "The KenLM script, which only scores": lambda: measure(
            peer("score", BINARY, joined, OUT / "k")
        ),
        "The same rules in datatrove, on both cores": lambda: measure(
            datatrove("pipeline", BINARY, crawl, OUT / "datatrove")
        ),
        "`filter_text` with `words`": lambda: job("words", crawl),
        "That with `--reference` and `--export`": lambda: job(
            "words", crawl, "--reference", questions(), "--export", OUT / "clean"
        ),
        "A tenth of the files": lambda: job("ascii", crawl / "0.jsonl"),
    }
    for name, run in others.items():
        timing = run()
        row(name, timing, times(timing, ours))
    shutil.copy(crawl / "0.jsonl", added := crawl / "added.jsonl")
    timing = job("ascii", crawl)
    row("Again, with one more file", timing, times(timing, ours))
    for file in (added, joined):
        file.unlink()
    kept = sum(len(file.read_bytes().splitlines()) for file in (OUT / "datatrove/kept").iterdir())
    print(f"\nKept of {metrics['documents']:,}: charlm {metrics['kept']:,}, datatrove {kept:,}.")


def searching(crawl):
    table(
        f"Overlap with {QUESTIONS:,} questions", "charlm", "Polars by hand", "Against it", "Pairs"
    )
    options = "--reference", questions(), "--memory", "2GB", "--dataset", "d"
    measure(flow("overlap", "--corpus", crawls.english_test(), *options))
    ours = measure(flow("overlap", "--corpus", crawl, *options))
    theirs = measure(peer("overlap", crawl, questions(), OUT / "pairs.parquet"))
    found = charlm.scan("overlaps", "d", "overlaps", out=OUT).select("id", "reference_id").collect()
    joined = pl.read_parquet(OUT / "pairs.parquet").cast(pl.String)
    both = len({*found.rows()} & {*joined.rows()})
    row(ours, theirs, times(theirs, ours), f"{len(found):,} and {len(joined):,}; {both:,} in both")


def main():
    clear()
    for section in (filtering, searching):
        section(large_crawl())
    clear()
