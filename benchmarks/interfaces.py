"""Every flow on a small and a large input, as a command, from Python and as a deployment."""

import json
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks import inputs
from benchmarks.findings import dated
from benchmarks.harness import OUT, clear, flow, measure, row, table
from charlm.options import flag
from tests.servers import prefect_server, wait_for


def steps(corpus, reference, timeline, names, count):
    """In an order in which each flow finds its upstream runs up to date."""
    text, listed = {"corpus": str(corpus), "dataset": "d"}, {"names": names}
    return {
        "tokenize_corpus": {"corpus": str(corpus)},
        "ngram_counts": text,
        "ngram_model": text,
        "mix_models": {"model": ["d", reference], "max_ngrams": 10**6},
        "score_text": text | {"model": "d"},
        "filter_text": text | {"model": "d"},
        "overlap": text | {"reference": str(reference)},
        "generate_text": {"model": "d", "count": count},
        "collocations": text,
        "keyness": text | {"reference": str(reference)},
        "trends": timeline,
        "find_phrases": text | {"phrase": "in the * of"},
        "name_sequences": listed,
        "train_names": listed | {"dataset": "d"},
        "generate_names": {"model": "d", "count": count},
        "score_names": listed | {"model": "d"},
        "report": {},
    }


def as_command(name, parameters):
    lists = {key: own if isinstance(own, list) else [own] for key, own in parameters.items()}
    arguments = (f"{flag(key)}={value}" for key, values in lists.items() for value in values)
    return measure(flow(name, *arguments)).seconds


def from_python(server, name, parameters):
    """As a Prefect flow that reports to the server, in a process of its own."""
    code = f"from charlm.flows.{name} import {name}; {name}(out={str(OUT)!r}, **{parameters!r})"
    return measure([sys.executable, "-c", code], env=server.env).seconds


def as_deployment(server, name, parameters):
    """From asking for the run until the server calls it completed."""
    deployment, started = (
        server.deployment(f"{name.replace('_', '-')}/default"),
        time.perf_counter(),
    )
    run = server.call(
        f"deployments/{deployment}/create_flow_run", parameters=parameters | {"out": str(OUT)}
    )

    def state():
        found = server.call(f"flow_runs/{run['id']}", "GET")["state"]
        return found["type"] in ("COMPLETED", "FAILED", "CRASHED") and found

    assert (ended := wait_for(state, 3600, every=0.2))["type"] == "COMPLETED", json.dumps(ended)
    return time.perf_counter() - started


def main():
    sizes = [
        steps("brown", "python-docs", {"corpus": "brown", "by": "source"}, "pokemon", 100),
        steps(
            inputs.english(), "brown", {"corpus": str(dated()), "by": "year"}, "cities:DE", 100_000
        ),
    ]

    def columns_for(run):
        for flows in sizes:
            clear()
            as_command("ngram_model", {"corpus": flows["keyness"]["reference"]})
            yield [run(*step) for step in flows.items()]

    columns = list(columns_for(as_command))
    with tempfile.TemporaryDirectory() as folder, prefect_server(Path(folder)) as server:
        for run in (from_python, as_deployment):
            columns += columns_for(partial(run, server))
    ways = ("Command", "Python", "Deployment")
    table("Every flow", "Flow", *(f"{way}, {size}" for way in ways for size in ("small", "large")))
    for name, *seconds in zip(sizes[0], *columns, strict=True):
        row(f"`{name}`", *(f"{s:.1f} s" for s in seconds))
