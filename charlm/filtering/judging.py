"""Signals -> a code for each document: `KEPT`, or its reason."""

from functools import partial

import numpy as np
import polars as pl
import pyarrow as pa

from charlm.filtering import choosing, conditions
from charlm.filtering.options import Judging
from charlm.filtering.rereading import Rereading, Stretch
from charlm.filtering.rules import CODES, FAILS, KEPT, first_failed
from charlm.filtering.signals import DIGEST
from charlm.sources.records.tables import Records, common_schema
from charlm.tokens.corpus import Part

BYTES_PER_DOCUMENT = 4


def judge(again: Rereading, options: Judging) -> np.ndarray:
    parts, workers = again.corpus.parts(), again.workers
    signals = signals_of(parts[0])
    rules = [r for r in FAILS if r not in options.skip_rule and (r != "overlap" or r in signals)]
    # A carried column is text, where the record's own field may be a number or an object.
    own = signals.drop(again.corpus.schema.names(), strict=False).with_columns(
        signals["source", "row"]
    )
    reads_records = conditions.needs_more_than(options.require, own)
    task = partial(_by_signals, rules, [] if reads_records else options.require)
    codes = np.concatenate(workers.map("Judging", task, parts))
    if reads_records:
        codes[(codes == KEPT) & ~_met_by_records(again, options.require, codes)] = CODES["require"]
    if "duplicate" not in options.skip_rule:
        choosing.drop_duplicates(codes, parts, workers.free)
    choosing.keep_best(codes, parts, options.best, by_advantage="advantage" in signals)
    return codes


def signals_of(part: Part) -> pl.DataFrame:
    shard = part.load()
    return shard.documents.hstack(shard.figures.drop(DIGEST))


def _by_signals(rules: list[str], required: list[str], part: Part) -> np.ndarray:
    signals = signals_of(part)
    codes = first_failed(signals, rules)
    codes[(codes == KEPT) & ~conditions.met(required, signals)] = CODES["require"]
    return codes


def _met_by_records(again: Rereading, required: list[str], codes: np.ndarray) -> np.ndarray:
    """All files' types come first, so that a condition means the same for every record."""
    schema = common_schema(again.map("Finding the fields", _schema_of, codes))
    task = partial(_met, required, schema, again.corpus.parts())
    return np.concatenate(again.map("Checking --require", task, codes))


def _schema_of(stretch: Stretch) -> pa.Schema:
    return Records(stretch.batch.originals).schema()


def _met(required: list[str], schema: pa.Schema, parts: list[Part], stretch: Stretch) -> np.ndarray:
    first, stop = stretch.first_doc, stretch.first_doc + len(stretch.codes)
    if first == stop:
        return np.zeros(0, bool)
    near = [part for part in parts if part.first_doc < stop and part.stop_doc > first]
    signals = pl.concat(map(signals_of, near)).slice(first - near[0].first_doc, stop - first)
    signals = signals.drop(set(near[0].schema) - {"source", "row"})
    # A field with the name of a signal has the prefix that `--meta` would give it.
    names = {name: f"meta_{name}" if name in signals else name for name in schema.names}
    wanted = conditions.names_in(required)
    fields = [field for field in schema if names[field.name] in wanted]
    own = Records(stretch.batch.originals).table(pa.schema(fields))
    rows = signals.with_columns(pl.DataFrame(own).rename(names, strict=False))
    unread = (pl.lit(None).alias(name) for name in names.values() if name not in rows)
    return conditions.met(required, rows.with_columns(unread))
