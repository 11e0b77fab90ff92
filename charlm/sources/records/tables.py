"""Originals of any formats -> one Arrow table."""

import codecs
import json
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import groupby
from typing import Any

import pyarrow as pa

from charlm.errors import InputError
from charlm.sources import limits
from charlm.sources.records.originals import Originals
from charlm.sources.records.types import as_array, common_fields, fields_of, keys_of, storable

HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


class Records:
    def __init__(self, parts: Iterable[Originals]) -> None:
        self._parts: list[_Parsed | _Typed] = []
        for is_json, run in groupby(filter(len, parts), lambda part: part.fields is None):
            alike = list(run)
            self._parts += [_Parsed(alike)] if is_json else map(_Typed, alike)

    def schema(self) -> pa.Schema:
        return common_schema(part.fields() for part in self._parts)

    def table(self, schema: pa.Schema) -> pa.Table:
        """Takes their own schema, or one that is common to it and others. It may lack fields."""
        schema = pa.schema(map(storable, schema))
        columns = ([part.column(field) for field in schema] for part in self._parts)
        return pa.concat_tables([schema.empty_table(), *(pa.table(own, schema) for own in columns)])


def common_schema(schemas: Iterable[Iterable[pa.Field]]) -> pa.Schema:
    return pa.schema(common_fields(schemas))


class _Parsed:
    def __init__(self, parts: Sequence[Originals]) -> None:
        self._parts, self._source = parts, parts[0].source

    @cached_property
    def _objects(self) -> list[dict[str, Any]]:
        lines = (line for part in self._parts for line in part.lines or ())
        data = b",".join([line.removeprefix(codecs.BOM_UTF8) for line in lines])
        try:
            return json.loads(f"[{data.decode()}]", strict=False)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{self._source}: a record cannot be kept whole ({error}).") from None

    def fields(self) -> list[pa.Field]:
        if len(keys_of(self._objects)) > limits.COLUMNS:
            raise InputError(f"{self._source} has over {limits.COLUMNS:,} different fields.")
        return self._mending(lambda objects: fields_of(objects, keys_of(objects)))

    def column(self, field: pa.Field) -> pa.Array:
        name, dtype = field.name, field.type
        return self._mending(lambda objects: as_array([own.get(name) for own in objects], dtype))

    def _mending[Result](self, work: Callable[[list[dict[str, Any]]], Result]) -> Result:
        """JSON can spell half an emoji, which UTF-8 cannot. The reader replaces it likewise."""
        try:
            return work(self._objects)
        except UnicodeError:
            spelt = json.dumps(self._objects, ensure_ascii=False)
            self._objects = json.loads(HALF_A_CHARACTER.sub("\ufffd", spelt))
            return work(self._objects)


class _Typed:
    def __init__(self, part: Originals) -> None:
        self._source, self._table = part.source, part.table

    def fields(self) -> list[pa.Field]:
        return list(self._table.schema)

    def column(self, field: pa.Field) -> pa.Array | pa.ChunkedArray:
        if field.name not in self._table.column_names:
            return pa.nulls(len(self._table), field.type)
        own = self._table[field.name]
        try:
            return own if own.type == field.type else as_array(own.to_pylist(), field.type)
        except (pa.ArrowException, OverflowError) as error:
            raise InputError(
                f"{self._source}: `{field.name}` has another type in other files, and none holds "
                f"both ({error}). Give those files to separate jobs."
            ) from None
