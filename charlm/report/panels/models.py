"""The panels of a text model: its discounts, what it scored and what it wrote."""

import polars as pl

from charlm.phrases.findings.top import top
from charlm.report import charts, queries
from charlm.report.panel import Panel, excerpt
from charlm.report.panels.dropped import dropped, dropped_rows
from charlm.store.run import Run

EXAMPLES = 5
SAMPLES = 8


def model(run: Run) -> list[Panel]:
    sizes, discounts = run.manifest.metrics["ngrams"], run.manifest.metrics.get("discounts")
    rows = [{"order": str(order), "n-grams": size} for order, size in enumerate(sizes, start=1)]
    if not discounts:
        note = "Only an estimated Kneser-Ney model has discounts."
        return [*_mixture(run), Panel("Orders", note, rows=rows, bar="n-grams")]
    for row, amounts in zip(rows, discounts, strict=True):
        row |= dict(zip(("D1", "D2", "D3+"), amounts, strict=True))
    note = "What Kneser-Ney takes from a count of 1, 2 or more. Sparse orders lose more."
    return [
        Panel("Discounts", note, charts.discounts(discounts)),
        Panel("Orders", rows=rows, bar="n-grams"),
    ]


def _mixture(run: Run) -> list[Panel]:
    models = [own["address"] for own in run.manifest.inputs if own["role"].startswith("model_")]
    weights = zip(models, run.manifest.metrics.get("weights", []), strict=False)
    rows = [{"model": address.split("/")[1], "weight": weight} for address, weight in weights]
    return [Panel("Mixed from", rows=rows, bar="weight")] if rows else []


def scores(run: Run) -> list[Panel]:
    measure = "perplexity" if "perplexity" in run.manifest.metrics else "pseudo_perplexity"
    rows, value, label = run.scan("scores"), pl.col(measure), measure.replace("_", "-")
    losses = [dropped(run)] if dropped_rows(run) else []
    histogram = queries.histogram(rows, value.log10(), pl.col("bucket"))
    if histogram is None:
        return [Panel(f"Spread of {label}", "No document has a score."), *losses]
    chart = charts.spread(histogram, label, "documents", logarithmic=True)
    thirds = rows.drop_nulls("bucket").group_by("bucket")
    limits = thirds.agg(documents=pl.len(), lowest=value.min(), highest=value.max()).sort("bucket")
    hint = "" if run.manifest.parameters["with_text"] else "Score with --with-text to see the text."
    return [
        Panel(f"Spread of {label}", chart=chart),
        Panel(
            "Thirds", "Filter on the column bucket to keep one.", rows=limits.collect().to_dicts()
        ),
        Panel("Most predictable", hint, rows=_examples(run, measure, -value)),
        Panel("Most surprising", hint, rows=_examples(run, measure, value)),
        *losses,
    ]


def texts(run: Run) -> list[Panel]:
    """The samples lie prompt by prompt, so even steps show as many prompts as there is room for."""
    step = max(1, run.manifest.tables["texts"]["rows"] // SAMPLES)
    samples = run.scan("texts").select(excerpt("text")).gather_every(step).head(SAMPLES)
    return [Panel("", rows=samples.collect().to_dicts(), width="full")]


def _examples(run: Run, measure: str, by: pl.Expr) -> list[dict[str, object]]:
    schema = run.scan("scores").collect_schema()
    place = [pl.col("source", "row"), *([pl.col("id")] if "id" in schema else [])]
    shown = [excerpt("text")] if "text" in schema else place
    files = [file.select(*shown, "tokens", measure) for file in queries.parts(run, "scores")]
    return top(files, by, EXAMPLES, pl.col(measure).is_not_null()).to_dicts()
