"""What `filter_text` keeps of crawls with known junk, beside two usual methods."""

import json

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


@inputs.made_once("own-speeches.txt")
def own_speeches():
    """Some 50,000 words, of paragraphs that the crawl does not hold."""
    records = map(json.loads, crawls.english_test().read_text("utf-8").splitlines())
    used = {line for record in records for line in record["text"].split("\n")}
    return (f"{text}\n" for text in crawls.speeches()[::30] if text not in used)


def selection():
    own, general = trained(own_speeches(), "own"), trained(inputs.brown(), "general")
    table("Picking speeches with `--against`", "Rules", "`--best`", "Picked", "Of these")
    no_rules = [f"--skip-rule={rule}" for rule in ("unknown_words", "word_order", "not_prose")]
    for rules, share, options in [
        ("All", 0.3, []),
        ("Just `short` and `repetition`", 0.06, no_rules),
    ]:
        options = "--against", general, "--best", share, *options
        verdicts = judged("filter_text", "verdicts", own, crawls.english_test(), *options)
        picked = verdicts.filter(pl.col("reason").is_null())["kind"]
        kinds = ", ".join(
            f"{count} {kind}" for kind, count in picked.value_counts(sort=True).rows()
        )
        row(rules, share, len(picked), kinds)


def main():
    clear()
    for title, texts in crawls.CRAWLS.items():
        if "tuning" not in title:
            shares(title, *texts)
    selection()
