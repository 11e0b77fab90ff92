"""The text that a model is tuned to."""

import polars as pl

from charlm.errors import InputError
from charlm.runtime.workers import Workers
from charlm.sources import Source
from charlm.text.segments import Segments, tokenize
from charlm.tokens.options import Reading
from charlm.tokens.pieces import Load, map_loads, rows_of
from charlm.tokens.sharding import EXPANSION

MOST_BYTES = 8 << 20
"""Far more than the few dozen figures that are fitted need."""


def sample_of(source: Source, reading: Reading, workers: Workers) -> Segments:
    sizes: list[int] = []

    def texts_of(load: Load) -> pl.Series:
        texts = rows_of(load)["text"]
        sizes.append(int(texts.str.len_bytes().sum()))
        if sum(sizes) > MOST_BYTES:
            raise InputError(
                f"--tune: {source.address} is past the limit of {MOST_BYTES >> 20} MiB of text. "
                "Ten thousand words are enough; make a model of the rest, and mix that in."
            )
        return texts

    files = list(source.files)
    parts = map_loads("Reading the sample", texts_of, files, reading, workers.here(), EXPANSION)
    segments, _ = tokenize(pl.concat(parts), reading.tokenizer)
    if not len(segments.ids):
        raise InputError(f"--tune: {source.address} holds no tokens.")
    return segments
