"""The limits on input, and the errors for input that cannot be read."""

from collections.abc import Callable

from charlm.errors import InputError

MIB = 1 << 20

DOCUMENT_BYTES = 128 * MIB
"""The longest line or document."""

PAGE_BYTES = 16 * MIB
"""A web page is parsed whole, into a tree of up to sixty times its size."""

EXPANDED_BYTES = 1024 * MIB
EXPANSION_RATIO = 250
"""A file may expand to EXPANDED_BYTES, or to this many times its size if that is more."""

REQUESTS_AT_ONCE = 32
FETCHED_AHEAD_BYTES = MIB
"""On S3, objects up to this size are fetched before their turn, so many at a time."""

COLUMNS = 20_000

NESTING = 4
"""Archives within archives, and layers of compression around one file."""

WORKBOOK_BYTES = 512 * MIB
WORKBOOK_CELLS = 50_000_000
"""A workbook is read whole, so these bound its unpacked size and a sheet's rows times columns."""


class UnreadableError(InputError):
    """A fault in one file, which `--skip-bad` passes over."""


def check_document(size: int, where: str) -> None:
    if size > DOCUMENT_BYTES:
        raise UnreadableError(
            f"{where}: longer than the limit of {DOCUMENT_BYTES // MIB} MiB for a line or "
            "document. Split it into shorter ones."
        )


class Expansion:
    """Counts the bytes that come out of one compressed file, and refuses too many.

    Unpacking is far quicker than what follows it. So once a file has grown more than ordinary text
    does, `look_ahead` unpacks all of it, and the refusal comes before the slow work.
    """

    def __init__(self, name: str, size: int, look_ahead: Callable[[], None] | None = None) -> None:
        self.name = name
        self.limit = max(EXPANDED_BYTES, EXPANSION_RATIO * size)
        self.unusual = max(8 * MIB, 20 * size)
        self.look_ahead = look_ahead
        self.total = 0

    def add(self, size: int) -> None:
        self.expect(size)
        self.total += size
        if self.look_ahead and self.total > self.unusual:
            look_ahead, self.look_ahead = self.look_ahead, None
            look_ahead()

    def expect(self, size: int) -> None:
        if self.total + size > self.limit:
            raise InputError(
                f"{self.name}: expands past the limit of {EXPANDED_BYTES // MIB} MiB or "
                f"{EXPANSION_RATIO} times its size. If you trust it, unpack it first."
            )
