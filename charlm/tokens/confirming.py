"""The faults that show only once a whole source is read: a column or a value that no file has."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import partial

from charlm.errors import InputError
from charlm.sources import Batch, Source, SourceFile, TextOptions, carried_name, read
from charlm.sources.formats.columns import CHOOSE_THE_TEXT, header_key
from charlm.sources.options import conditions, required
from charlm.sources.selecting import column_of
from charlm.tokens.tables import RESERVED

Reader = Callable[[SourceFile, TextOptions], Iterator[Batch]]
_read_corpus: Reader = partial(read, reserved=RESERVED)


def confirm(
    source: Source,
    options: TextOptions,
    columns: Collection[str],
    rows: int,
    reader: Reader = _read_corpus,
    reserved: Collection[str] = RESERVED,
) -> None:
    """Takes the columns and the number of rows that were found. To explain, it reads again."""
    if options.where and not rows:
        examples = [
            _values_of(column, source, options, reader) for column in conditions(options.where)
        ]
        wanted = " and ".join(options.where)
        raise InputError(f"--where: no row of {source.address} has {wanted}. {' '.join(examples)}")
    for column in required(options.meta) if rows else []:
        if header_key(carried_name(column, reserved)) not in map(header_key, columns):
            raise _lacking(column, source, options, reader)


def _values_of(column: str, source: Source, options: TextOptions, reader: Reader) -> str:
    for file in source.files:
        for batch in reader(file, options.replace(meta=[column], where=[])):
            if (cells := column_of(batch.rows, column, RESERVED)) is not None:
                values = ", ".join(map(repr, cells.unique(maintain_order=True).head(8)))
                return f"The values of {column} include {values}."
    raise _lacking(column, source, options, reader)


def _lacking(column: str, source: Source, options: TextOptions, reader: Reader) -> InputError:
    """Asked for it as the text's column, a reader lists those that the file does have."""
    asking = options.replace(column=column, meta=[], where=[], skip_bad=False)
    try:
        next(reader(replace(source.files[0], is_alone=True), asking))
    except InputError as error:
        cause = str(error).removesuffix(CHOOSE_THE_TEXT)
        return InputError(
            f"No file has the column {column!r}. {cause}" if source.files[1:] else cause
        )
    return InputError(f"{source.address} has no column {column!r}.")
