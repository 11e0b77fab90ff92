"""The Arrow type that holds a field's values unchanged, in one part and in all of them.

Parquet has one type for each column. Where no such type exists, the field becomes text: its
strings stay as they are, and other values are spelt as JSON.
"""

import json
from collections.abc import Iterable
from functools import reduce
from itertools import chain
from types import NoneType
from typing import Any

import pyarrow as pa

from charlm.arrays.ragged import is_list

MOST_KEYS = 1000
"""An object with more different keys is a mapping, which would make a column of each."""
DEEPEST = 24
_LARGEST_EXACT_FLOAT = 2**53
_DIGITS = 38
_NO_FLOAT = {b"integers": b"past 2**53"}
_PLAIN = {str: pa.string(), bool: pa.bool_(), float: pa.float64()}


def field_of(name: str, values: list[Any], depth: int = 0) -> pa.Field:
    """Of values parsed from JSON."""
    kinds = set(map(type, values)) - {NoneType}
    if kinds == {dict} and depth < DEEPEST:
        objects = list(filter(None, values))
        if len(keys := keys_of(objects)) <= MOST_KEYS:
            return pa.field(name, pa.struct(fields_of(objects, keys, depth + 1)))
    if kinds == {list} and depth < DEEPEST:
        items = list(chain.from_iterable(filter(None, values)))
        return pa.field(name, pa.list_(field_of("element", items, depth + 1)))
    if kinds in ({int}, {int, float}):
        largest = max(abs(value) for value in values if type(value) is int)
        if largest <= _LARGEST_EXACT_FLOAT:
            return pa.field(name, pa.float64() if float in kinds else pa.int64())
        if kinds == {int} and largest < 10**_DIGITS:
            wide = pa.int64() if largest < 2**63 else pa.decimal128(_DIGITS)
            return pa.field(name, wide, metadata=_NO_FLOAT)
    if len(kinds) == 1:
        return pa.field(name, _PLAIN.get(kinds.pop(), pa.string()))
    return pa.field(name, pa.string() if kinds else pa.null())


def keys_of(objects: list[dict[str, Any]]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(objects)))


def fields_of(objects: list[dict[str, Any]], keys: list[str], depth: int = 0) -> list[pa.Field]:
    return [field_of(key, [own.get(key) for own in objects], depth) for key in keys]


def common_fields(parts: Iterable[Iterable[pa.Field]]) -> list[pa.Field]:
    """Every field that any part has, in the order in which they first appear."""
    found: dict[str, list[pa.Field]] = {}
    for field in chain.from_iterable(parts):
        found.setdefault(field.name, []).append(field)
    return [reduce(_common, own).with_nullable(True) for own in found.values()]


def _common(one: pa.Field, other: pa.Field) -> pa.Field:
    types, marks = (one.type, other.type), one.metadata or other.metadata
    if one.equals(other, check_metadata=True):
        return one
    if all(map(pa.types.is_struct, types)):
        fields = common_fields(types)
        return one.with_type(pa.struct(fields) if len(fields) <= MOST_KEYS else pa.string())
    if all(map(is_list, types)):
        return one.with_type(pa.list_(_common(*(own.value_field for own in types))))
    if not (marks == _NO_FLOAT and any(map(pa.types.is_floating, types))):
        schemas = [pa.schema([pa.field(one.name, own)]) for own in types]
        try:
            return pa.field(one.name, _promoted(schemas), metadata=marks)
        except pa.ArrowTypeError, pa.ArrowInvalid:
            pass
    return pa.field(one.name, pa.string())


def _promoted(schemas: list[pa.Schema]) -> pa.DataType:
    return pa.unify_schemas(schemas, promote_options="permissive").types[0]


def storable(field: pa.Field) -> pa.Field:
    """Parquet has no object without fields."""
    if pa.types.is_struct(field.type):
        fields = list(map(storable, field.type))
        return field.with_type(pa.struct(fields) if fields else pa.string())
    if pa.types.is_list(field.type):
        return field.with_type(pa.list_(storable(field.type.value_field)))
    return field


def as_array(values: list[Any], dtype: pa.DataType) -> pa.Array:
    try:
        return pa.array(values, dtype)
    except pa.ArrowTypeError, pa.ArrowInvalid:
        return pa.array([_fitted(value, dtype) for value in values], dtype)


def _fitted(value: Any, dtype: pa.DataType) -> Any:
    if value is None or isinstance(value, str):
        return value
    if pa.types.is_struct(dtype):
        return {field.name: _fitted(value.get(field.name), field.type) for field in dtype}
    if is_list(dtype):
        return [_fitted(item, dtype.value_type) for item in value]
    if dtype not in (pa.string(), pa.large_string()):
        return value
    is_json = isinstance(value, bool | int | float | list | dict)
    return json.dumps(value, ensure_ascii=False, default=str) if is_json else str(value)
