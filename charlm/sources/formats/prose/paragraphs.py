"""Hard-wrapped lines -> one line for each paragraph."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import cast

import numpy as np
import polars as pl

from charlm.arrays.ragged import cut_strings
from charlm.sources.batch import Batch, documents
from charlm.sources.formats.prose.line_ends import UNUSUAL_END, LineEnds
from charlm.sources.formats.prose.wrap_detection import Wrapping, detect
from charlm.sources.limits import check_document
from charlm.sources.unpack.blocks import SMALL_BYTES, SPACE, Block


def paragraphs(text: str, wrapping: Wrapping, first_row: int = 1) -> dict[int, str]:
    """Each paragraph as one line, by the row that it starts in."""
    found: dict[int, list[str]] = {}
    pieces: list[str] = []
    previous = ""
    for row, line in enumerate(text.split("\n"), first_row):
        if piece := line.strip(SPACE):
            if not wrapping.joins(previous, line):
                pieces = found[row] = []
            pieces.append(piece)
        previous = line
    return {row: wrapping.ends.closed("\n".join(pieces)) for row, pieces in found.items()}


def unwrapped_cell(text: str | None) -> str | None:
    wrapping = text and detect(text, is_asked=True)
    return "\n".join(paragraphs(text, wrapping).values()) if text and wrapping else text


def unwrap(blocks: Iterable[Block], name: str, wrapping: Wrapping) -> Iterator[Batch]:
    """Paragraphs. The lines of a block's last one wait for the next block, where it may go on."""
    waiting = None
    last_line = ""
    dropped = {"unwrapped_files": 1}
    for block, following in pairwise(chain(blocks, [None])):
        assert block
        if waiting is None and not following and _is_small(block, wrapping):
            found = paragraphs(block.data.decode(), wrapping, block.line)
            yield Batch(documents(name, list(found), list(found.values())), dropped)
            return
        lines = _marked_lines(block, last_line, wrapping)
        lines = lines if waiting is None else waiting.vstack(lines)
        ready, waiting = _split_off(lines, wrapping, is_last=not following)
        sizes = ready["text"].str.len_bytes().max(), waiting["text"].str.len_bytes().sum()
        check_document(max(cast(int, size or 0) for size in sizes), f"{name}, a paragraph")
        last_line = block.data[block.data.rfind(b"\n", 0, -1) + 1 :].decode()
        yield Batch(documents(name, *ready), dropped)
        dropped = {}


def _is_small(block: Block, wrapping: Wrapping) -> bool:
    return len(block.data) < SMALL_BYTES and block.data.count(b"\n") <= wrapping.longest


def _marked_lines(block: Block, last_line: str, wrapping: Wrapping) -> pl.DataFrame:
    """The `row` and `text` of the lines that are not blank, and if each `opens` a paragraph."""
    lines = block.stripped_lines()
    rows = lines["row"].to_numpy()
    if wrapping.width:
        raw = [last_line, *block.data.decode().split("\n")]
        opens = ~np.array([wrapping.joins(*pair) for pair in pairwise(raw)])[rows - block.line]
    else:
        opens = np.diff(rows, prepend=block.line - 1 if last_line.strip(SPACE) else -1) > 1
    return lines.with_columns(opens=pl.Series(opens))


def _split_off(
    lines: pl.DataFrame, wrapping: Wrapping, *, is_last: bool
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The `row` and `text` of the finished paragraphs, and the lines that must wait."""
    opens, longest = lines["opens"].to_numpy(writable=True), wrapping.longest
    opens[:1] = True
    firsts = np.flatnonzero(opens)
    lengths = np.diff(firsts, append=len(opens))
    opens |= np.repeat(lengths > longest, lengths)
    # Of a run that is too long already, just enough lines wait to show it.
    cut = len(opens) if is_last else int(firsts.max(initial=max(0, len(opens) - longest - 1)))
    firsts = np.flatnonzero(opens[:cut])
    ready = [
        lines["row"].gather(firsts),
        _join_runs(lines["text"].head(cut), firsts, wrapping.ends),
    ]
    return pl.DataFrame(ready), lines.slice(cut)


def _join_runs(lines: pl.Series, firsts: np.ndarray, line_ends: LineEnds) -> pl.Series:
    """Join the lines from each of `firsts` to the next.

    All are joined into one buffer, which is then cut into paragraph, space, paragraph, space…
    The few paragraphs in which a line's end may be no space are then done again, one by one.
    """
    if len(firsts) == len(lines):
        return lines
    joined = lines.str.join(" ").cast(pl.Binary)[0]
    ends = np.cumsum(lines.str.len_bytes().to_numpy() + 1, dtype=np.int64) - 1
    stops = np.r_[firsts[1:], len(lines)]
    cuts = np.r_[0, np.column_stack([ends[stops - 1], ends[stops - 1] + 1]).ravel()[:-1]]
    whole = pl.Series("text", cut_strings(joined, cuts)).gather_every(2)

    last_bytes = np.frombuffer(joined, np.uint8)[ends - 1]
    last_bytes[stops - 1] = 0
    odd = np.flatnonzero((last_bytes == ord("-")) | (last_bytes >= 0x80))
    odd = odd[lines.gather(odd).str.contains(UNUSUAL_END).to_numpy()]
    places = np.unique(np.searchsorted(firsts, odd, side="right") - 1)
    again = [line_ends.closed("\n".join(lines[firsts[p] : stops[p]].to_list())) for p in places]
    return whole.scatter(places, again) if again else whole
