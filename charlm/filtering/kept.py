"""The table `kept`, and examples of what is not in it."""

from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow as pa

from charlm.filtering import tables
from charlm.filtering.rereading import Rereading, Stretch
from charlm.filtering.rules import CODES, KEPT, REASONS
from charlm.sources.records.originals import taken
from charlm.sources.records.tables import Records, common_schema
from charlm.store.draft import Draft
from charlm.store.manifest import Json

EXAMPLES = 3
EXAMPLE_CHARACTERS = 300
_FILES_UNDER_A_NUMBER = 999_999

Examples = dict[str, list[dict[str, Json]]]
"""The first few documents for each reason."""


class _Written(NamedTuple):
    schema: pa.Schema | None
    examples: Examples


def write_kept(again: Rereading, codes: np.ndarray, draft: Draft) -> Examples:
    """Each file is written with its own records' types, and once more if those differ."""
    written = again.map("Writing kept records", partial(_write, None, draft), codes)
    schemas = [own.schema for own in written if own.schema is not None]
    if not schemas:
        draft.write_as_it_is(tables.KEPT, pa.schema({"text": pa.string()}).empty_table())
    elif any(schema != schemas[0] for schema in schemas):
        task = partial(_write, common_schema(schemas), draft)
        again.map("Giving all files the same columns", task, codes)
    return {
        reason: [row for own in written for row in own.examples.get(reason, [])][:EXAMPLES]
        for reason in REASONS
    }


def _write(schema: pa.Schema | None, draft: Draft, stretch: Stretch) -> _Written:
    places = np.flatnonzero(stretch.codes == KEPT)
    if not len(places):
        return _Written(None, _examples(stretch))
    records = Records(taken(stretch.batch.originals, places))
    schema = records.schema() if schema is None else schema
    number, piece = divmod(stretch.first_doc, _FILES_UNDER_A_NUMBER)
    draft.write_as_it_is(tables.KEPT, records.table(schema), (number, piece + 1))
    return _Written(schema, _examples(stretch))


def _examples(stretch: Stretch) -> Examples:
    rows, excerpt = stretch.batch.rows, pl.col("text").str.head(EXAMPLE_CHARACTERS)
    firsts = (np.flatnonzero(stretch.codes == code)[:EXAMPLES] for code in CODES.values())
    return {
        reason: rows[places].select("source", "row", excerpt).to_dicts()
        for reason, places in zip(CODES, firsts, strict=True)
        if len(places)
    }
