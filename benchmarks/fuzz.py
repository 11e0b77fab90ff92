"""Mutated inputs for each of charlm's own parsers. Each must give a result or an `InputError`.

    python -m benchmarks.fuzz [SECONDS [PARSER ...]]

Prints each different failure with a shrunken input, which then belongs in a test.
"""

import json
import logging
import random
import resource
import shutil
import signal
import sys
import time
import traceback
from pathlib import Path
from tempfile import mkdtemp
from unittest.mock import patch

import polars as pl

import charlm
from benchmarks.harness import row, table
from charlm.errors import GateError, InputError
from charlm.frame import runs
from charlm.jobs.gates import Gate
from charlm.phrases.grouping.dates import PERIODS, Dates, signs_of_order
from charlm.sources import TextOptions, read, resolve
from charlm.store.finding import find_run
from tests.support import FIXTURES, build_flow

SECONDS_FOR_ONE, MOST_BYTES = 20, 4 << 30
FOLDER = Path(mkdtemp())
STORED = FIXTURES / "format-3"
PIECES = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"',;|\\{}[]:-+.#<>=/0\x1a\x0c\x80\xff"),
    *(
        text.encode()
        for text in ("\r\n", "\n\n", "\ufeff", "\u2028", "\u00ad", "é", "語", "🦉", "٣")
    ),
    *(b"null", b"true", b"NaN", b"-inf", b"1e999", b"1e-999", b"9" * 25, b"\\ud800", b"\\u0000"),
    *(b"<s>", b"</s>", b"<unk>", b"text", b"id", b"sep=;\n", b"\xff\xfe", b"[" * 2000, b"a" * 300),
]
VALUES = [None, True, -1, 0, 1.5, 2**70, "", "x", "(", "../x", [], [None], [0, "x"], {}, {"x": 1}]
PROSE = (
    "CHAPTER I\n\n  The owl left the old barn at dusk, and flew low over the wet fields to the\n"
    "wood, where the mice were al-\nready awake. It sat for a long while on a low branch, and\n"
    "listened to them.\n\n- one\n- two\n\n> a quoted line\n" * 4
)


def mutated(data, rng):
    for _ in range(rng.choice((1, 1, 2, 3, 8))):
        start = rng.randint(0, len(data))
        stop = start + rng.choice((0, 0, 1, 1, 3, 20, 200))
        other = rng.randint(0, len(data))
        copy = data[other : other + rng.choice((2, 10, 80))] * rng.choice((1, 1, 5))
        data = data[:start] + rng.choice((b"", copy, *rng.choices(PIECES, k=3))) + data[stop:]
    return data


def restructured(data, rng):
    """JSON that still parses, with one value changed or gone."""
    whole = node = json.loads(data)
    while True:
        key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if not (node[key] and isinstance(node[key], dict | list) and rng.random() < 0.85):
            break
        node = node[key]
    node[key] = rng.choice(VALUES)
    if rng.random() < 0.2:
        del node[key]
    return json.dumps(whole).encode()


def reading(name, **choices):
    def run(data, rng):
        (FOLDER / name).write_bytes(data)
        options = TextOptions.parse(**{key: rng.choice(own) for key, own in choices.items()})
        # Size chooses between two parsers.
        small, sizes = rng.choice((1, 1 << 20)), {"batch_bytes": rng.choice((64, 1 << 20))}
        modules = ("prose.plain", "prose.paragraphs", "jsonl", "delimited")
        for module in modules:
            patch(f"charlm.sources.formats.{module}.SMALL_BYTES", small).start()
        try:
            for file in resolve(str(FOLDER / name)).files:
                list(read(file, options, whole=rng.random() < 0.3, **sizes))
        finally:
            patch.stopall()

    return run


def arpa(data, rng):
    (FOLDER / "m.arpa").write_bytes(data)
    run = build_flow("ngram_model", from_arpa=FOLDER / "m.arpa", out=FOLDER / "out", keep=1)
    use(charlm.load_model(run.path))


def use(model):
    model.score(["owls hunt x"])
    model.generate(count=1, unfiltered=True, max_tokens=3, seed=0)


def dates(data, rng):
    pattern, *lines = data.decode(errors="replace").split("\n")
    values, period = pl.Series(lines, dtype=pl.String), rng.choice(list(PERIODS))
    documents = pl.DataFrame({"row": range(len(lines))}).with_columns(source=pl.lit("a"))
    how = Dates(pattern) if "%" in pattern else Dates.judged([signs_of_order(values)], period)
    how.periods(values, period, documents)


def gate(data, rng):
    Gate.parse(data.decode(errors="replace")).check({"tokens": 3, "ngrams": [1, [2]], "x": None})


def manifest(data, rng):
    files = (file for run, file in MANIFESTS.items() if f'"run": "{run}"'.encode() in data)
    source, out = next(files, next(iter(MANIFESTS.values()))).parents[2], FOLDER / "store"
    shutil.rmtree(out, ignore_errors=True)
    kind = source.parent.name
    copy = shutil.copytree(source, out / kind / source.name, symlinks=True)
    (copy / "current/manifest.json").write_bytes(data)
    for asked in ([], [f"{kind}/{source.name}"]):
        runs.output([*asked, "--out", str(out)])
    run = find_run(kind, source.name, out).whole()
    for name in run.manifest.tables:
        run.read(name)
    if kind == "model":
        use(charlm.load_model(source.name, out=out))
    elif kind == "name_model":
        charlm.load_name_model(source.name, out=out).score(["Owlby"])


MANIFESTS = {
    file.parent.name: file
    for stored in FIXTURES.glob("format-*")
    for dataset in (
        "model/owls",
        "model/stupid",
        "model/mixed",
        "name_model/villages",
        "counts/owls",
    )
    for file in (stored / dataset).glob("runs/*/manifest.json")
}
TABLE = {
    "column": (None, None, "1", "a.b"),
    "skip_bad": (False, True),
    "meta": ([], [], ["n"]),
    "where": ([], [], ["n>1"]),
}
PARSERS = {
    "arpa": (arpa, [next(STORED.glob("model/owls/runs/*/model.arpa")).read_bytes()]),
    "delimited": (
        reading("a.csv", **TABLE),
        [
            b'id,text,n\n1,"a ""b""\nc",2\n2,d e,3\n' * 3,
            b"Title\n\ntext;n\r\nx;1,5\r\ny;2\r\n",
            b'text\tn\na\t1\n"b\t2\n',
        ],
    ),
    "jsonl": (
        reading("a.jsonl", **TABLE),
        [
            b'{"id":1,"text":"a\\nb","n":2,"a":{"b":"c"}}\n{"text":null,"n":[1.5],"id":"x"}\n' * 2,
            b'[{"text":"a"},\n{"text":"b","n":1}]',
            b'"a"\n"b"\n',
        ],
    ),
    "unwrapping": (
        reading("a.txt", unwrap=("auto", "yes"), document=("line", "file")),
        [PROSE.encode()],
    ),
    "dates": (
        dates,
        [
            b"\n2026-03-31T10:00:00+02:00\n31.3.2026\nMar 3, 2026 at 4:05 pm\n",
            b"\n20260331\n1774915200\n13/04/2026",
            b"%d/%m/%y %z\n31/03/26 +0100",
            b"%G %V %u\n2026 1 1",
        ],
    ),
    "gates": (gate, [b"tokens>=1e6", b"ngrams[2][1] != 1_000.5", b"x=0"]),
    "manifests": (manifest, [file.read_bytes() for file in MANIFESTS.values()]),
}


def failure(parse, data, seed):
    """Its type and the last of charlm's lines that it passed, if there is one."""
    signal.alarm(SECONDS_FOR_ONE)
    try:
        parse(data, random.Random(seed))
    except InputError, GateError:
        pass
    except (Exception, pl.exceptions.PanicException) as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = next((own for own in reversed(frames) if "/charlm/" in own.filename), frames[-1])
        return type(error).__name__, f"{Path(last.filename).name}:{last.lineno}"
    finally:
        signal.alarm(0)
    return None


def shrunken(parse, data, seed, fault):
    size, deadline = len(data) // 2, time.monotonic() + 5
    while size and time.monotonic() < deadline:
        cuts = (data[:at] + data[at + size :] for at in range(0, len(data), size))
        shorter = next((cut for cut in cuts if failure(parse, cut, seed) == fault), None)
        data, size = (data, size // 2) if shorter is None else (shorter, size)
    return data


def fuzz(name, seconds):
    (parse, seeds), faults = PARSERS[name], set()
    rng, deadline, tried = random.Random(), time.monotonic() + seconds, 0
    while time.monotonic() < deadline:
        tried, seed, original = tried + 1, rng.getrandbits(32), rng.choice(seeds)
        is_json = name == "manifests"
        data = (restructured if is_json and rng.random() < 0.8 else mutated)(original, rng)
        if (fault := failure(parse, data, seed)) and fault not in faults:
            faults.add(fault)
            shown = b"" if is_json else shrunken(parse, data, seed, fault)
            (FOLDER / f"{name}-{seed}").write_bytes(shown or data)
            print(*fault, FOLDER / f"{name}-{seed}", shown[:300], file=sys.stderr, flush=True)
    row(name, f"{tried:,}", len(faults))


def _too_slow(*_):
    raise TimeoutError


def main(seconds=600, *names):
    logging.disable(logging.WARNING)
    signal.signal(signal.SIGALRM, _too_slow)
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    table(f"{seconds} seconds each", "Parser", "Inputs", "Different failures")
    for name in names or PARSERS:
        fuzz(name, float(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
