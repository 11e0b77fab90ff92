"""Documents that were read in separate parts, as one table."""

import polars as pl


def common_schema(schemas: list[pl.Schema]) -> pl.Schema:
    """Every column that any part has, in a type that holds all its values."""
    different = {tuple(schema.items()): schema for schema in schemas}.values()
    return pl.concat([schema.to_frame() for schema in different], how="diagonal_relaxed").schema


def numbered(documents: pl.DataFrame, first_doc: int, schema: pl.Schema) -> pl.DataFrame:
    """A part's documents with their numbers, and with the columns that only other parts have."""
    complete = pl.concat([schema.to_frame(), documents], how="diagonal_relaxed")
    return complete.with_columns(doc=pl.int_range(first_doc, first_doc + complete.height))
