"""`charlm runs`: list datasets and runs, or make an earlier run current."""

import json
from pathlib import Path

from charlm.errors import InputError, s3_errors_translated
from charlm.frame.arguments import Parser
from charlm.frame.command import as_command
from charlm.frame.summary import cell, plain, table
from charlm.storage import output_root
from charlm.store import promotion
from charlm.store.dataset import NAME, Dataset, datasets
from charlm.store.finding import pick_run
from charlm.store.listing import Row, describe_dataset, describe_runs
from charlm.store.manifest import Json
from charlm.store.workspace import Workspace

USAGE = "%(prog)s [KIND[/DATASET]]\n       %(prog)s promote KIND/DATASET RUN"
SHOWN_METRICS = 3
# The first few of these that a run has tell the most about it.
_MAIN_METRICS = (
    *("kept", "kept_share", "matches", "overlapping_documents", "trends", "collocations"),
    *("key_ngrams", "perplexity", "pseudo_perplexity", "tuning_perplexity", "nats_per_char"),
    *("names", "shortfall", "samples", "ngrams", "tokens", "documents", "vocabulary"),
    *("datasets", "warnings"),
)


def main(arguments: list[str]) -> None:
    as_command(lambda: output(arguments))


@s3_errors_translated()
def output(arguments: list[str]) -> str:
    parser = Parser("charlm runs", USAGE, "List datasets or one's runs, or make a run current.")
    parser.add_argument("words", nargs="*", metavar="KIND/DATASET", help="As in model/brown")
    parser.add_argument("--out", help="Output root (default: $CHARLM_OUT, else data)")
    parser.add_argument("--json", action="store_true", help="Print JSON, with every metric")
    given = parser.parse_intermixed_args(arguments)
    root = output_root(given.out)
    match given.words:
        case ["promote", address, run]:
            dataset = _dataset(root, address)
            promoted = _promote(dataset, run, root)
            rows = [row for row in describe_runs(dataset) if row["run"] == promoted]
            return json.dumps(rows[0], indent=2) if given.json else f"{address} is now {promoted}."
        case [address] if "/" in address:
            rows = describe_runs(_dataset(root, address))
        case [] | [_] if given.words != ["promote"]:
            rows = list(filter(None, map(describe_dataset, datasets(root, *given.words))))
        case _:
            parser.error("give KIND/DATASET, or promote KIND/DATASET RUN")
    if given.json:
        return json.dumps(rows, indent=2)
    if not rows:
        return plain(f"Nothing is published under {root.joinpath(*given.words)}.")
    problems = (f"{r.get('dataset') or r['run']}: {r['problem']}" for r in rows if r["problem"])
    return "\n".join([table(list(map(_shown, rows))), *map(plain, problems)])


def _dataset(root: Path, address: str) -> Dataset:
    kind, _, name = address.rstrip("/").partition("/")
    dataset = Dataset(root / kind / name)
    if not (NAME.fullmatch(kind) and NAME.fullmatch(name) and dataset.run_folders()):
        raise InputError(f"No dataset {address!r} under {root}. `charlm runs` lists them.")
    return dataset


def _promote(dataset: Dataset, wanted: str, root: Path) -> str:
    workspace = Workspace(root)
    workspace.enter()
    try:
        with workspace.lock():
            run = pick_run(dataset, wanted)
            promotion.promote(run, dataset, workspace)
    finally:
        workspace.leave(keep_resumable=True)
    return run.path.name


def _shown(row: Row) -> Row:
    if "dataset" in row:
        first = {"dataset": row["dataset"], "runs": row["runs"]}
    else:
        first = {"run": row["run"], "": "current" if row["current"] else ""}
    time = (row["time"] or "")[:19].replace("T", " ")
    return first | {"time (UTC)": time, "size": _size(row["bytes"]), "metrics": _main(row)}


def _size(size: int) -> str:
    scale, unit = (1e9, "GB") if size >= 1e9 else (1e6, "MB") if size >= 1e6 else (1e3, "kB")
    return f"{size / scale:5.1f} {unit}"


def _main(row: Row) -> str:
    figures = [(name, value) for name in _MAIN_METRICS if (value := row["metrics"].get(name))]
    return ", ".join(f"{name} {cell(_total(value))}" for name, value in figures[:SHOWN_METRICS])


def _total(value: Json) -> Json:
    is_by_order = isinstance(value, list) and all(isinstance(own, int) for own in value)
    return sum(value) if is_by_order else value
