"""Every flow on a small and a large input, as a command and through a deployment."""

import json
import tempfile
import time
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
        "mix_models": {"model": ["d", "d"], "max_ngrams": 10**6},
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
        time.sleep(0.2)
        found = server.call(f"flow_runs/{run['id']}", "GET")["state"]
        return found["type"] in ("COMPLETED", "FAILED", "CRASHED") and found

    assert (ended := wait_for(state, 3600))["type"] == "COMPLETED", json.dumps(ended)
    return time.perf_counter() - started


def main():
    sizes = [
        steps("brown", "python-docs", {"corpus": "brown", "by": "source"}, "pokemon", 100),
        steps(
            inputs.english(), "brown", {"corpus": str(dated()), "by": "year"}, "cities:DE", 100_000
        ),
    ]
    columns = []
    for flows in sizes:
        clear()
        columns.append([as_command(*step) for step in flows.items()])
    with tempfile.TemporaryDirectory() as folder, prefect_server(Path(folder)) as server:
        for flows in sizes:
            clear()
            columns.append([as_deployment(server, *step) for step in flows.items()])
    table("Every flow", "Flow", "Small", "Large", "Small, deployed", "Large, deployed")
    for name, *seconds in zip(sizes[0], *columns, strict=True):
        row(f"`{name}`", *(f"{s:.1f} s" for s in seconds))
