"""The shards' own vocabularies -> one for the corpus, in byte order, so sorting ids sorts words."""

from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa

from charlm.store import arrays
from charlm.store.draft import Draft
from charlm.tokens.shard import merge_words
from charlm.tokens.tables import VOCABULARY
from charlm.workers import SMALLEST_SHARE, Workers

MERGING_BYTES_PER_WORD = 180
FEWEST_MERGED = 300_000


def places_file(shard: int) -> str:
    """Holds the place of each of a shard's words in the corpus's vocabulary."""
    return f"places/{shard:06d}.arrow"


def write_vocabulary(shards: list[Path], draft: Draft, workers: Workers) -> pl.DataFrame:
    """Write the `vocabulary` table and each shard's places in it."""
    words, counts = pa.array([], pa.large_string()), np.zeros(0, np.int64)
    waiting: dict[int, list[pa.Array]] = {}
    for number, shard in enumerate(shards):
        waiting[number] = arrays.load(shard, "words", "counts")
        size = sum(len(own) for own, _ in waiting.values())
        # Merging hashes the known words again, so it waits for as many new ones.
        if size >= max(len(words), FEWEST_MERGED) or number == len(shards) - 1:
            beside = SMALLEST_SHARE if workers.threads > 1 else 0  # Other threads write tables.
            workers.require((len(words) + size) * MERGING_BYTES_PER_WORD + beside, "The vocabulary")
            words, (_, *places) = merge_words([words, *(own for own, _ in waiting.values())])
            counts = np.pad(counts, (0, len(words) - len(counts)))
            for (merged, (_, own_counts)), own in zip(waiting.items(), places, strict=True):
                counts[own] += own_counts.to_numpy()
                arrays.save(draft.scratch / places_file(merged), {"places": own})
            waiting.clear()
            pa.default_memory_pool().release_unused()

    order = pl.Series(words).arg_sort().to_numpy()
    rank = np.empty(len(order), np.int32)
    rank[order] = np.arange(len(order), dtype=np.int32)
    for number in range(len(shards)):
        (unsorted,) = arrays.load_numbers(draft.scratch / places_file(number), "places")
        arrays.save(draft.file(places_file(number)), {"places": rank[unsorted]})
    vocabulary = pl.DataFrame({"token": words.take(order), "count": counts[order]})
    draft.write(VOCABULARY, vocabulary)
    return vocabulary
