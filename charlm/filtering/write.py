"""A corpus and a model -> a `filtered` run."""

import json
from functools import partial
from operator import call

import numpy as np
import pyarrow as pa

from charlm.arrays.ragged import as_strings_array
from charlm.filtering.judging import BYTES_PER_DOCUMENT, judge, signals_of
from charlm.filtering.kept import Examples, write_kept
from charlm.filtering.options import Judging
from charlm.filtering.rereading import Rereading
from charlm.filtering.rules import CODES, KEPT
from charlm.filtering.signals import EXPANSION, Signals
from charlm.filtering.tables import VERDICTS
from charlm.runtime.workers import Workers
from charlm.sources import Source
from charlm.store.draft import Draft, Outcome
from charlm.store.manifest import Json, Metrics
from charlm.tokens.corpus import Part, ShardedCorpus
from charlm.tokens.options import Reading
from charlm.tokens.pieces import beside_files
from charlm.tokens.sharding import EarlierWork, Sharder

EXAMPLES_FILE = "examples.json"
SHOWN_CHARACTERS = 70


def write_filtered(
    signals: Signals,
    source: Source,
    reading: Reading,
    options: Judging,
    earlier: EarlierWork,
    workers: Workers,
    draft: Draft,
) -> Outcome:
    scorer, reference = signals.scorer, signals.reference
    workers = scorer.beside(beside_files(workers, len(source.files)))
    workers = workers.beside(reference.size if reference else 0, "The reference")
    reading = reading.to_fill(VERDICTS, scorer.fingerprints, reference and reference.fingerprint)
    sharder = Sharder("Scoring", signals.shard, EXPANSION)
    corpus = ShardedCorpus.of(source, reading, sharder, earlier, workers, draft)

    workers = workers.beside(corpus.documents * BYTES_PER_DOCUMENT, "The list of verdicts")
    again = Rereading(corpus, reading, workers, draft.scratch)
    codes = judge(again, options)
    tasks = [partial(_write_verdicts, draft, part, codes[part.docs]) for part in corpus.parts()]
    workers.map("Writing verdicts", call, tasks)
    examples = write_kept(again, codes, draft)
    draft.put(EXAMPLES_FILE, json.dumps(examples).encode())

    counts = {
        name: int(np.count_nonzero(codes == code)) for name, code in {"kept": KEPT, **CODES}.items()
    }
    metrics: Metrics = counts | {"kept_share": counts["kept"] / corpus.documents}
    metrics |= {"short_references": reference.too_short} if reference else {}
    return Outcome(corpus.metrics(metrics | scorer.metrics(corpus)), _preview(counts, examples))


def _write_verdicts(draft: Draft, part: Part, codes: np.ndarray) -> None:
    part.keep_in(draft)
    names = as_strings_array(["", *CODES])
    reasons = pa.DictionaryArray.from_arrays(codes.astype(np.int32), names, mask=codes == KEPT)
    columns = signals_of(part).to_dict() | {"reason": reasons}
    draft.write(VERDICTS.carrying(part.schema), columns, part.number)


def _preview(counts: dict[str, int], examples: Examples) -> list[dict[str, Json]]:
    texts = {reason: rows[0]["text"] or "" for reason, rows in examples.items() if rows}
    return [
        {"dropped": reason, "documents": counts[reason], "first": text[:SHOWN_CHARACTERS]}
        for reason, text in texts.items()
    ]
