"""A corpus and a reference -> an `overlaps` run."""

from functools import partial

import numpy as np
import polars as pl

from charlm.phrases.matching import hits
from charlm.phrases.matching.bare import as_written
from charlm.phrases.matching.reference import Reference
from charlm.phrases.tables import OVERLAPS
from charlm.runtime.workers import Workers
from charlm.sources import Source
from charlm.store.draft import Draft, Outcome
from charlm.store.manifest import Json
from charlm.tokens.corpus import Part, ShardedCorpus
from charlm.tokens.options import Reading
from charlm.tokens.pieces import Load, beside_files, rows_of
from charlm.tokens.shard import Shard
from charlm.tokens.sharding import EarlierWork, Sharder

EXPANSION = 30
"""The memory that searching takes for each byte of text."""
BYTES_PER_PAIR = 200
BYTES_PER_SHARED_WORD = 30
SHOWN = 5


def write_overlaps(
    source: Source,
    reading: Reading,
    reference: Reference,
    earlier: EarlierWork,
    workers: Workers,
    draft: Draft,
) -> Outcome:
    workers = beside_files(workers, len(source.files)).beside(reference.size, "The reference")
    reading = reading.to_fill(OVERLAPS, reference.fingerprint)
    sharder = Sharder("Searching", partial(_search, reference, workers.here()), EXPANSION)
    corpus = ShardedCorpus.of(source, reading, sharder, earlier, workers, draft)
    written = workers.map("Writing overlaps", partial(_write, reference, draft), corpus.parts())
    documents, references, longest = zip(*written, strict=True)
    metrics = {
        "overlapping_documents": sum(documents),
        "references": reference.documents,
        "overlapping_references": len(np.unique(np.concatenate(references))),
        "short_references": reference.too_short,
        "searched_files": corpus.files_read,
    }
    preview = sorted((row for rows in longest for row in rows), key=lambda row: -row["tokens"])
    return Outcome(corpus.metrics(metrics), preview[:SHOWN])


def _search(reference: Reference, workers: Workers, load: Load) -> Shard:
    rows = rows_of(load)
    most = workers.free // BYTES_PER_PAIR
    pairs = pl.DataFrame(reference.runs_in(rows["text"], most, each_owner=True)._asdict())
    size = len(pairs) * BYTES_PER_PAIR + int(pairs["lengths"].sum()) * BYTES_PER_SHARED_WORD
    remedy = "take the text that the references all share out of them"
    workers.require(size * workers.threads, "The list of overlaps", remedy)
    docs, owners, starts, lengths = pairs.sort("docs", "owners")
    texts = as_written(rows["text"], docs, starts, lengths)
    found = pl.DataFrame({"owner": owners, "tokens": lengths, "text": texts})
    return hits.shard_of(load, rows, docs.to_numpy(), found)


def _write(
    reference: Reference, draft: Draft, part: Part
) -> tuple[int, np.ndarray, list[dict[str, Json]]]:
    """Returns how many documents overlap, which references do, and the longest passages."""
    part.keep_in(draft)
    own, pairs = hits.hits_in(part.load())
    theirs = reference.rows()[pairs["owner"]].select(pl.all().name.prefix("reference_"))
    rows = own.hstack(theirs).hstack(pairs.drop("owner"))
    if len(rows) or not part.number:
        draft.write(OVERLAPS.carrying(part.schema), rows, part.number)
    longest = rows.sort("tokens", descending=True, maintain_order=True).head(SHOWN)
    shown = longest.select("source", "row", "reference_row", "tokens", pl.col("text").str.head(200))
    return own["doc"].n_unique(), pairs["owner"].unique().to_numpy(), shown.to_dicts()
