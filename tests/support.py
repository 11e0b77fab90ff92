import json
import math
import random
import sys
from collections import Counter
from contextlib import contextmanager
from importlib import import_module
from itertools import accumulate
from pathlib import Path
from unittest.mock import patch

from charlm.frame.definition import Definition
from charlm.jobs.job import Job

FIXTURES = Path(__file__).parent / "fixtures"


def result_of(flow, **options):
    module = import_module(f"flows.{flow}")
    values = {name: str(v) if isinstance(v, Path) else v for name, v in options.items()}
    definition = Definition(flow, module.Options, module.build, getattr(module, "forecast", None))
    return definition.run(module.Options.parse(**values))


def build_flow(flow, **options):
    return result_of(flow, **options).run


def flow_command(flow, *arguments, out):
    line = [sys.executable, "-m", f"flows.{flow}", "--out", out, "--json", *arguments]
    return list(map(str, line))


def job_for(kind, options):
    return Job.start(kind, options, lambda name, work: work(), None)


def random_lines(seed, lines, words=30, longest=12):
    """Text with a few frequent words and many rare ones."""
    rng = random.Random(seed)
    vocabulary = [f"w{n}" for n in range(words)]
    weights = list(accumulate(1 / rank for rank in range(1, words + 1)))
    sizes = (rng.randint(1, longest) for _ in range(lines))
    return [" ".join(rng.choices(vocabulary, cum_weights=weights, k=size)) for size in sizes]


def write_lines(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


def write_records(path, records):
    return write_lines(path, map(json.dumps, records))


def rows_by_table(run):
    return {table: run.read(table).rows() for table in run.manifest.tables}


@contextmanager
def small_parts(shard_bytes=300, range_rows=40):
    """Cut even a tiny corpus into many shards and ranges."""
    with (
        patch("charlm.tokens.pieces.PIECE_BYTES", shard_bytes),
        patch("charlm.tokens.pieces.LARGEST_LOAD_BYTES", shard_bytes),
        patch("charlm.tokens.sharding.LARGEST_JOINED_TOKENS", 1),
        patch("charlm.ngram.shuffle.ideal_range_rows", lambda tokens: range_rows),
        patch("charlm.ngram.unigrams.UNIGRAMS_AT_ONCE", 5),
    ):
        yield


def assert_frequencies(samples, weights):
    """Within five standard deviations for each outcome, and nothing else drawn."""
    seen, total = Counter(samples), sum(weights.values())
    assert seen.keys() <= weights.keys()
    for outcome, weight in weights.items():
        expected = len(samples) * weight / total
        assert abs(seen[outcome] - expected) <= 5 * math.sqrt(expected) + 1, outcome


def first_words(model, prompt, **options):
    samples = model.generate(prompt, 40_000, max_tokens=1, unfiltered=True, seed=7, **options)[
        "tokens"
    ]
    return samples.list.first().fill_null("</s>").to_list()
