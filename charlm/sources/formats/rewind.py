"""Lines for the csv module, which can take back those that a broken row swallowed."""

from collections import deque
from collections.abc import Iterator

from charlm.sources.limits import check_document
from charlm.sources.unpack.blocks import Block


class Lines:
    def __init__(self, blocks: Iterator[Block], line: int, name: str) -> None:
        self._blocks, self._name = blocks, name
        self._waiting: deque[str] = deque()
        self.record: list[str] = []
        self.record_line = line
        self.record_size = 0

    def __iter__(self) -> Lines:
        return self

    def __next__(self) -> str:
        if not self._waiting:
            check_document(self.record_size, f"{self._name}, the row at line {self.record_line}")
            text = next(self._blocks).data.decode(errors="surrogateescape")
            self._waiting.extend(text[:-1].split("\n"))
        line = self._waiting.popleft()
        self.record.append(line)
        self.record_size += len(line) + 1
        return line + "\n"

    @property
    def next_line(self) -> int:
        return self.record_line + len(self.record)

    def start_record(self) -> None:
        self.record_line = self.next_line
        self.record, self.record_size = [], 0

    def keep_first_only(self) -> str:
        self._waiting.extendleft(reversed(self.record[1:]))
        del self.record[1:]
        return self.record[0]
