"""A billion tokens under `--memory 4GB`, and what they take on disk. It needs 40 GB there."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

from benchmarks import inputs
from benchmarks.counts import counting
from benchmarks.harness import OUT, clear, measure, row, side_by_side, size_of, table, times
from benchmarks.models import estimating


def with_spills(command):
    """Its timing, and the bytes of all the sorted windows that it wrote."""
    clear()
    with ThreadPoolExecutor(1) as pool:
        running, spilled = pool.submit(measure, command), {}
        while not wait([running], 2).done:
            with suppress(FileNotFoundError):
                spilled |= {file: file.stat().st_size for file in OUT.rglob("*.windows")}
    return running.result(), sum(spilled.values())


def main():
    columns = ("15 million", "A billion", "Growth", "Shuffled", "Stored", "Its `tokens` run")
    table("A billion tokens", "Job", "Tokens", "Words", *columns)
    small, large = inputs.tokenized(inputs.english()), inputs.billion()
    for job in (counting, estimating):
        (before,) = side_by_side(job(small, "--memory", "4GB"), before=clear)
        after, spilled = with_spills(job(large, "--memory", "4GB"))
        manifest = after.manifest
        facts = (f"{manifest['metrics'][name]:,}" for name in ("tokens", "vocabulary"))
        sizes = spilled, size_of(OUT / manifest["kind"]), size_of(OUT / "tokens")
        gigabytes = (f"{size / 1e9:.1f} GB" for size in sizes)
        row(job.__name__, *facts, before, after, times(after, before), *gigabytes)
    clear()
