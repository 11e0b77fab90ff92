"""Telling hard-wrapped prose from one record on each line, and where its paragraphs end."""

import re
from dataclasses import dataclass
from itertools import pairwise

from charlm.sources.formats.prose.line_ends import LineEnds
from charlm.sources.unpack.blocks import SPACE

_WIDTHS = range(30, 141)
_BREAKS_JUDGED = 100
_FEW_BREAKS = 20
_LONGEST_PARAGRAPH = 1000
_FULL_STOPS = ".!?…।؟۔።։。！？"
_STOPS = tuple(f"{_FULL_STOPS}:\"'”’»«“)」』）")
_CLOSERS = "\"'”’»«“)]*_」』）"
_INNER_STOP = re.compile(
    rf"[{_FULL_STOPS}](?:[{re.escape(_CLOSERS)}]* +|(?<=[。！？]))([^\s”’」』）])"
)


@dataclass(frozen=True)
class Wrapping:
    ends: LineEnds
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


def detect(sample: str, is_asked: bool) -> Wrapping | None:
    return _judged(sample) or (Wrapping(LineEnds(sample)) if is_asked else None)


def _judged(sample: str) -> Wrapping | None:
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
    if len(forced) < 3 or len(forced) * 2 <= len(judged) or not _is_prose(lines, forced):
        return None
    # A few lines of chat can be alike by chance. A few of prose begin and end as a sentence does.
    is_whole = not sample.lstrip()[0].islower() and sample.rstrip().endswith(_STOPS)
    if len(judged) < _FEW_BREAKS and not is_whole:
        return None
    paragraphs = len(lines) - lines.count("") - len(breaks)
    if paragraphs > 1 and paragraphs * 40 > len(breaks):
        # Only the start of the file was seen. Further down, there may be a list.
        return Wrapping(LineEnds(sample), longest=_LONGEST_PARAGRAPH)
    return Wrapping(LineEnds(sample), max(length for length in lengths if length <= width * 1.1))


def _is_forced(line: str, following: str, width: int) -> bool:
    """Whether the line stops mid-sentence because it is full. People wrap a little raggedly."""
    if line.rstrip(_CLOSERS)[-1:] in _FULL_STOPS or len(line) > width * 1.15:
        return False
    return len(line) > width * 0.9 or _with_next_word(line, following) > width * 0.9


def _is_prose(lines: list[str], forced: list[tuple[str, str]]) -> bool:
    """Records can be of one length too, but lack sentences that run on from line to line."""
    initials = [following.lstrip()[0] for _, following in forced]
    running_on = sum([initial.isalpha() and not initial.isupper() for initial in initials])
    if running_on * 3 < len(forced):
        return False
    # Sentences end inside its lines, before no small letter, or where a paragraph does.
    step = len(lines) // _BREAKS_JUDGED + 1
    judged = lines[::step]
    inside = sum([not opening.islower() for opening in _INNER_STOP.findall("\n".join(judged))])
    pairs = zip(judged, [*lines, ""][1::step], strict=True)
    closing = sum([line.endswith(_STOPS) for line, after in pairs if not after])
    return (inside + closing) * 20 >= len(judged) - judged.count("")


def _with_next_word(line: str, following: str) -> int:
    word = following.lstrip().partition(" ")[0]
    # Chinese and Japanese may be wrapped after any character.
    return len(line) + 1 + (1 if "\u3000" <= word < "\ua000" else len(word))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
