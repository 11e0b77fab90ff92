"""Telling hard-wrapped prose from one record on each line, and where its paragraphs end."""

import re
from dataclasses import dataclass
from itertools import pairwise

from charlm.sources.unpack.blocks import SPACE

_WIDTHS = range(30, 141)
_BREAKS_JUDGED = 200
_LONGEST_PARAGRAPH = 1000
_SENTENCE_END = re.compile(r"""[.!?…。।؟]["'”’»«“)\]*_]*(?:\s|$)""")
_STOPS = tuple(".!?…。।؟:\"'”’»«“)")


@dataclass(frozen=True)
class Wrapping:
    width: int | None = None
    """Set when no blank lines part the paragraphs, so that only a line's shape shows their ends."""
    longest: int = 2_000_000
    """A run of more lines than this is no paragraph, and its lines stay apart."""

    def joins(self, line: str, following: str) -> bool:
        """Whether the two lines are in one paragraph."""
        line = line.rstrip(SPACE)
        if not line or not following.strip(SPACE):
            return False
        if self.width is None:
            return True
        if not line.endswith(_STOPS):
            return _with_next_word(line, following) > self.width * 0.6
        indented = _indent(following) > _indent(line)
        return not indented and _with_next_word(line, following) > self.width


def detect(sample: str) -> Wrapping | None:
    """How the text is wrapped, if its lines mostly break mid-sentence near one width."""
    lines = list(map(str.rstrip, sample.split("\n")))
    breaks = [pair for pair in pairwise(lines) if pair[0] and pair[1]]
    judged = breaks[:: len(breaks) // _BREAKS_JUDGED + 1]
    if len(judged) < 3:
        return None
    lengths = sorted([len(line) for line, _ in judged])
    width = lengths[len(lengths) * 9 // 10]
    if width not in _WIDTHS:
        return None
    forced = [pair for pair in judged if _is_forced(*pair, width)]
    if len(forced) < 3 or len(forced) * 2 <= len(judged) or not _is_prose(judged, forced):
        return None
    paragraphs = len(lines) - lines.count("") - len(breaks)
    if paragraphs > 1 and paragraphs * 40 > len(breaks):
        # Only the start of the file was seen. Further down, there may be a list.
        return Wrapping(longest=_LONGEST_PARAGRAPH)
    return Wrapping(max(length for length in lengths if length <= width * 1.1))


def _is_forced(line: str, following: str, width: int) -> bool:
    """Whether the line stops mid-sentence because it is full. People wrap a little raggedly."""
    if line[-1] in ".!?" or len(line) > width * 1.15:
        return False
    return len(line) > width * 0.9 or _with_next_word(line, following) > width * 0.9


def _is_prose(judged: list[tuple[str, str]], forced: list[tuple[str, str]]) -> bool:
    """Records can be of one length too, but lack sentences that run on from line to line."""
    initials = [following.lstrip()[0] for _, following in forced]
    running_on = sum([initial.isalpha() and not initial.isupper() for initial in initials])
    if running_on * 3 < len(forced):
        return False
    sentences = _SENTENCE_END.findall("\n".join([following for _, following in judged]))
    return len(sentences) * 20 >= len(judged)


def _with_next_word(line: str, following: str) -> int:
    return len(line) + 1 + len(following.lstrip().partition(" ")[0])


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
