from dataclasses import dataclass

import polars as pl
import pytest

from charlm.sources import TextOptions, read, resolve


@dataclass
class Result:
    rows: pl.DataFrame
    dropped: dict[str, int]
    batches: list[pl.DataFrame]

    @property
    def texts(self):
        return self.rows["text"].to_list()

    def columns(self, *names):
        return self.rows.select(names).rows()


@pytest.fixture(autouse=True)
def own_cache(cache):
    pass


@pytest.fixture(scope="session")
def load():
    """Resolve and read an address in full."""

    def run(address, *, default_column="text", batch_bytes=4 << 20, out=None, **options):
        parsed = TextOptions.parse(**options)
        source = resolve(str(address), sha256=parsed.sha256, out=out)
        dropped, frames = dict(source.dropped), []
        for file in source.files:
            for batch in read(file, parsed, default_column=default_column, batch_bytes=batch_bytes):
                frames.append(batch.rows)
                for reason, count in batch.dropped.items():
                    dropped[reason] = dropped.get(reason, 0) + count
        return Result(pl.concat(frames, how="diagonal_relaxed"), dropped, frames)

    return run


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(params=["python", "polars"])
def either_parser(request, monkeypatch):
    """Size chooses between two parsers, which must agree."""
    if request.param == "polars":
        for module in ("prose.plain", "prose.paragraphs", "jsonl", "delimited"):
            monkeypatch.setattr(f"charlm.sources.formats.{module}.SMALL_BYTES", 1)
