"""What `filter_text` keeps of crawls with known junk, beside two usual methods."""

import polars as pl

import charlm
from benchmarks import crawls, inputs
from benchmarks.harness import OUT, clear, datatrove, flow, measure, row, table


def trained(text, name):
    measure(flow("ngram_model", "--corpus", text, "--dataset", name))
    return name


def judged(name, rows, model, crawl, *options):
    options = "--meta", "kind", "--dataset", "d", *options
    kind = measure(flow(name, "--model", model, "--corpus", crawl, *options)).manifest["kind"]
    return charlm.scan(kind, "d", rows, out=OUT).collect()


def shares(title, prose, crawl):
    model = trained(prose(), "general")
    verdicts = judged("filter_text", "verdicts", model, crawl())
    thirds = judged("score_text", "scores", model, crawl())["bucket"]
    kept = {"charlm": verdicts["reason"].is_null(), "Best third": thirds == "head"}
    kept["Best two thirds"] = thirds != "tail"
    if title.startswith("English"):
        ids = measure(datatrove("gopher", crawl())).stdout.split()
        kept["Gopher"] = verdicts["id"].is_in(ids)
    table(f"{title}: kept, in %", "Kind", "Documents", *kept)
    marks = pl.DataFrame({"kind": verdicts["kind"], **kept}).fill_null(False)
    kinds = marks.group_by("kind").agg(pl.len(), pl.all().mean())
    for kind, count, *own in kinds.sort(pl.col("kind").is_in(crawls.JUNK), "kind").rows():
        row(kind.replace("_", " "), count, *(f"{100 * share:.1f}" for share in own))


def own_text(kind, paragraphs):
    """Some 50,000 words of a domain, in paragraphs that the crawl does not hold."""
    crawl = pl.read_ndjson(crawls.english_test())["text"]
    used = set(crawl.str.split("\n").explode())
    lines = [f"{text}\n" for text in paragraphs if text not in used]
    step = max(1, len("".join(lines).split()) // 50_000)
    return inputs.made_once(f"own-{kind}.txt")(lambda: lines[::step])()


def selection():
    table("`--against` Brown, with `--best 0.25`", "`--model`", "Its words", "Picked", "Of these")
    options = "--against", trained(inputs.brown(), "general"), "--best", 0.25
    for kind, prose in (("speeches", crawls.speeches()), ("handbook", crawls.handbook("en-US"))):
        text = own_text(kind, prose)
        model, words = trained(text, "own"), len(text.read_text("utf-8").split())
        verdicts = judged("filter_text", "verdicts", model, crawls.english_test(), *options)
        picked = verdicts.filter(pl.col("reason").is_null())["kind"]
        kinds = (f"{count} {kind}" for kind, count in picked.value_counts(sort=True).rows())
        row(kind, f"{words:,}", len(picked), ", ".join(kinds))


def main():
    clear()
    for title, texts in crawls.CRAWLS.items():
        if "tuning" not in title:
            shares(title, *texts)
    selection()
