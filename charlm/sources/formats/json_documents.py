"""A JSON document of any size -> its records, each as a line of JSON Lines.

Python's decoder parses every value. Only the arrays and objects around the records are walked here.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from charlm.sources.formats.columns import DEEPEST_PATH, header_key, paths_in
from charlm.sources.limits import COLUMNS, MIB, UnreadableError, check_document
from charlm.sources.options import Request

_decode = json.JSONDecoder(parse_int=str, parse_float=str, strict=False).raw_decode
_SPACE = re.compile(r"[\s\ufeff]*")
_LONGEST_WORD = 32
"""A fault or a number this near the end of what has been read may just be cut off."""
_SEEN_WHOLE = 8 * MIB


class Cursor:
    def __init__(self, chunks: Iterator[str], name: str) -> None:
        self._chunks, self.name = chunks, name
        self._text, self._at, self._line = "", 0, 1

    def peek(self) -> str:
        """The next character that is not white space; nothing at the end."""
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def take(self, expected: str) -> str:
        if not (found := self.peek()) or found not in expected:
            raise self._fault(f"expecting {' or '.join(map(repr, expected))}", self._at)
        self._at += 1
        return found

    def members(self, brackets: str) -> Iterator[None]:
        """Stops before each member of an array or object, which the caller must then take."""
        self.take(brackets[0])
        mark = self.take(brackets[1]) if self.peek() == brackets[1] else ","
        while mark == ",":
            yield
            mark = self.take("," + brackets[1])

    def value(self, at_most: float = float("inf"), keep: bool = False) -> tuple[Any, str]:
        """The next value and its text; no text if it is too long. `keep` does not move on."""
        while self.peek():
            try:
                value, end = _decode(self._text, self._at)
                if end + _LONGEST_WORD < len(self._text) or not self._read_more():
                    text = self._text[self._at : end]
                    self._at = self._at if keep else end
                    return value, text
            except json.JSONDecodeError as error:
                is_cut = "Unterminated" in error.msg or error.pos + _LONGEST_WORD > len(self._text)
                if is_cut and len(self._text) - self._at > at_most:
                    return None, ""
                if not (is_cut and self._read_more()):
                    raise self._fault(error.msg.removesuffix(" at").lower(), error.pos) from None
            except RecursionError:
                raise self._fault("nested too deeply", self._at) from None
        raise self._fault("expecting value", self._at)

    def is_only(self, value: str) -> bool:
        """Whether the document holds nothing but this value, which is next."""
        return self._text.strip().removeprefix("\ufeff").lstrip() == value and self._line == 1

    def _read_more(self) -> bool:
        """As much again, so that a long value is not parsed over and over."""
        unread, added = len(self._text) - self._at, ""
        check_document(unread, f"{self.name}, a value")
        while len(added) <= unread and (chunk := next(self._chunks, None)) is not None:
            added += chunk
        if added:
            self._line += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + added, 0
        return bool(added)

    def _fault(self, cause: str, at: int) -> UnreadableError:
        line = self._line + self._text.count("\n", 0, at)
        found = repr(self._text[at : at + 12]) if at < len(self._text) else "the end"
        return UnreadableError(f"{self.name}, line {line}: not valid JSON ({cause} at {found}).")


def records(cursor: Cursor, request: Request) -> Iterator[str]:
    while start := cursor.peek():
        whole, text = cursor.value(_SEEN_WHOLE, keep=True) if start != "[" else (None, "")
        wanted = _lists_of_records(whole, partial(cursor.is_only, text), request)
        if text and not wanted:
            yield cursor.value()[1]
            continue
        finder = _Finder(cursor, request.column, ["", *wanted])
        yield from finder.items(())
        if start == "[" and cursor.peek():
            raise UnreadableError(f"{cursor.name} holds several arrays. Give one, or JSON Lines.")
        if start == "{" and not finder.has_found:
            yield (
                "{" + ",".join(f"{json.dumps(k)}:{text}" for k, text in finder.others.items()) + "}"
            )


def _lists_of_records(whole: Any, is_only_value: Callable[[], bool], request: Request) -> list[str]:
    """The keys of an object's arrays that hold the records. None if it is a record itself."""
    values = {key: value for key, (_, value) in paths_in(whole).items()}
    lists = {key: items for key, items in values.items() if items and type(items) is list}
    plain = {header_key(k): str(v) for k, v in values.items() if type(v) not in (list, dict)}
    wanted = [key for key, items in lists.items() if _holds(request.column, key, items[0])]
    # An only list is what the file is about, unless it is as slight as an article's tags.
    if len(lists) == 1 and not request.options.column:
        is_bulk = len(str(*lists.values())) > sum(map(len, plain.values()))
        wanted = list(lists) if request.lists_names or is_bulk else wanted
    if wanted and header_key(request.column) in plain:
        # One name is no list, so in a file's only object it is the list's title.
        return wanted if request.lists_names and is_only_value() else []
    return wanted


def _holds(column: str, key: str, item: Any) -> bool:
    """Whether an array has the column, by its key and its first item."""
    column = header_key(column)
    if not isinstance(item, dict):
        return header_key(key) in (column, f"{column}s")
    return any(column in map(header_key, (name, f"{key}.{name}")) for name in paths_in(item))


@dataclass
class _Finder:
    cursor: Cursor
    column: str
    wanted: list[str]
    """The keys of arrays that are taken whatever their first item holds."""
    has_found: bool = False
    others: dict[str, str] = field(default_factory=dict)
    """The text of each other value, or its first item. Without records, they are the record."""

    def items(self, path: tuple[str, ...]) -> Iterator[str]:
        cursor, key = self.cursor, ".".join(path)
        if cursor.peek() == "[":
            is_named = header_key(self.column).startswith(header_key(f"{key}."))
            for number, _ in enumerate(cursor.members("[]")):
                item, text = cursor.value()
                if not number and not (
                    taken := key in self.wanted or _holds(self.column, key, item)
                ):
                    self.others[key] = text
                if taken:
                    self.has_found = True
                    holder = self.column if type(item) is not dict else key if is_named else ""
                    yield f"{{{json.dumps(holder)}:{text}}}" if holder else text
        elif cursor.peek() == "{" and len(path) < DEEPEST_PATH:
            for _ in cursor.members("{}"):
                inner = cursor.value()[0]
                cursor.take(":")
                yield from self.items((*path, str(inner)))
        else:
            self.others[key] = cursor.value()[1]
        if len(self.others) > COLUMNS:
            raise UnreadableError(f"{cursor.name} has more than the limit of {COLUMNS:,} columns.")
